// Turns a client's input into executed commands, a batch at a time.
#pragma once

#include "server/dispatch/dispatcher.hpp"
#include "server/dispatch/request_batch.hpp"

namespace mayfly {

class Pipeline {
 public:
  enum class Outcome {
    Drained,  // No whole request is left, or the client is closing.
    Yielded,  // It has had its share of this turn, and should be served again in the next.
    Stalled,  // It has to read some of its replies first.
    Blocked,  // Its last request waits for a key. It is woken when that is over.
  };

  explicit Pipeline(Dispatcher& dispatcher) : parts_(dispatcher.parts()), dispatcher_(dispatcher) {}

  // Runs the requests in client.input, and leaves their replies in client.reply.
  Outcome serve(Client& client);

  // Prefetches the keys of each client's first request. Clients that do not pipeline make no
  // batches of their own, but those that are about to be served make one together.
  void anticipate(std::span<const Client* const> clients);

 private:
  Outcome run_batches(Client& client);
  bool only_reads(const Client& client);
  RequestLimits limits_of(const Client& client) const;
  const Table& table_of(const Client& client) const;
  void reject_input(Client& client, RequestParser::Status status);

  Dispatcher::Parts parts_;
  Dispatcher& dispatcher_;
  RequestBatch batch_{parts_.commands, parts_.keyspace.prefetcher(), RequestBatch::Source::Client};
};

}  // namespace mayfly
