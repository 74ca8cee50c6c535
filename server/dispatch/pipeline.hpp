// Turns a client's input into executed commands, a batch at a time.
//
// The requests of a batch are parsed, then all their keys are prefetched, and then they run in
// order. Prefetching is only a hint, so it does no harm that an earlier command may change the
// database.
#pragma once

#include <vector>

#include "protocol/request_parser.hpp"
#include "server/dispatch/dispatcher.hpp"
#include "storage/prefetcher.hpp"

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
  struct Request {
    Command* command;
    size_t first_argument;
    size_t argument_count;
    size_t size;
    size_t first_lookup;
  };

  Outcome run_batches(Client& client);
  void parse_batch(Client& client);
  Command* resolve_and_prefetch(const Table& table, size_t first_argument);
  void prefetch_members();
  RequestLimits limits_of(const Client& client) const;
  const Table& table_of(const Client& client) const;
  void reject_input(Client& client, RequestParser::Status status);

  Dispatcher::Parts parts_;
  Dispatcher& dispatcher_;
  RequestParser parser_;
  ArgumentBuffer arguments_;
  std::vector<Request> batch_;
  Prefetcher& prefetcher_ = parts_.keyspace.prefetcher();
};

}  // namespace mayfly
