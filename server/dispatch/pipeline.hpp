// Turns a client's input into executed commands, a batch at a time.
//
// A look-up in a large table is two cache misses, the bucket and then the entry, and they cost more
// than all the rest of a GET. Within a batch they overlap: each key's bucket is prefetched as its
// request is parsed, then all the entries are, and only then do the commands run, in order.
// Prefetching is only a hint, so it does no harm that an earlier command may change the database.
#pragma once

#include <vector>

#include "protocol/request_parser.hpp"
#include "server/dispatch/dispatcher.hpp"

namespace mayfly {

class Pipeline {
 public:
  enum class Outcome {
    Drained,  // No whole request is left, or the client is closing.
    Yielded,  // It has had its share of this turn, and should be served again in the next.
    Stalled,  // It has to read some of its replies first.
  };

  explicit Pipeline(Dispatcher& dispatcher) : parts_(dispatcher.parts()), dispatcher_(dispatcher) {}

  // Runs the requests in client.input, and leaves their replies in client.reply.
  Outcome serve(Client& client);

 private:
  struct Request {
    Command* command;
    size_t first_argument;
    size_t argument_count;
    size_t size;
  };

  struct Lookup {
    uint64_t hash;
    bool may_insert;
  };

  Outcome run_batches(Client& client);
  void parse_batch(Client& client);
  void prefetch_keys(const Table& table, const Command& command, Arguments arguments);
  void reject_input(Client& client, RequestParser::Status status);

  Dispatcher::Parts parts_;
  Dispatcher& dispatcher_;
  RequestParser parser_;
  ArgumentBuffer arguments_;
  std::vector<Request> batch_;
  std::vector<Lookup> lookups_;
};

}  // namespace mayfly
