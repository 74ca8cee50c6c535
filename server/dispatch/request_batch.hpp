// Requests that have been parsed ahead, and whose keys are on their way into the cache.
//
// Prefetching is only a hint, so it does no harm that an earlier command may change the database.
#pragma once

#include <vector>

#include "protocol/request_parser.hpp"
#include "server/dispatch/command_table.hpp"
#include "storage/prefetcher.hpp"

namespace mayfly {

class RequestBatch {
 public:
  // What is recorded has no inline requests, and knows commands by their own names.
  enum class Source { Client, Record };

  struct Request {
    Command* command;  // Null if unknown.
    size_t first_argument;
    size_t argument_count;
    size_t size;
    size_t first_lookup;
  };

  RequestBatch(const CommandTable& commands, Prefetcher& prefetcher, Source source)
      : commands_(commands), prefetcher_(prefetcher), source_(source) {}

  // Replaces the batch with the requests at the front of `input`. It ends before one that is
  // unfinished or malformed. Such a request is judged only as the first of a batch, since the
  // commands before it may change the limits: AUTH does. So the status is that of the first.
  RequestParser::Status parse(std::string_view input, const RequestLimits& limits,
                              ParseProgress& progress, const Table& table);
  const std::string& error() const { return parser_.error(); }

  std::span<const Request> requests() const { return requests_; }

  // For a request that is about to run.
  Arguments open(const Request& request) {
    prefetcher_.expect(request.first_lookup);
    return Arguments(arguments_.views).subspan(request.first_argument, request.argument_count);
  }

  // Only prefetches, for the first request of `input`. That starts with the next run() of the
  // Prefetcher.
  void glance_at(std::string_view input, const RequestLimits& limits, const Table& table);

  // Due before the input changes.
  void clear();

 private:
  Command* resolve_and_prefetch(const Table& table, size_t first_argument);
  void prefetch_members();

  const CommandTable& commands_;
  Prefetcher& prefetcher_;
  Source source_;
  RequestParser parser_;
  ArgumentBuffer arguments_;
  std::vector<Request> requests_;
};

}  // namespace mayfly
