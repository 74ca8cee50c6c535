#include "server/dispatch/request_batch.hpp"

namespace mayfly {
namespace {

constexpr size_t kBatchRequests = 64;

// The argument list of one huge request is not kept for the next.
constexpr size_t kRetainedArguments = 64 * 1024;

}  // namespace

void RequestBatch::clear() {
  requests_.clear();
  prefetcher_.clear();
  arguments_.clear();
  if (arguments_.views.capacity() > kRetainedArguments) arguments_ = {};
}

// Of the request that was parsed last.
inline Command* RequestBatch::resolve_and_prefetch(const Table& table, size_t first_argument) {
  const Arguments arguments = Arguments(arguments_.views).subspan(first_argument);
  if (arguments.empty()) return nullptr;
  Command* const command = source_ == Source::Client ? commands_.resolve(arguments)
                                                     : commands_.resolve_recorded(arguments);
  if (command == nullptr) return nullptr;
  command->for_each_key(arguments, [&](size_t index, const KeySpec& /*spec*/) {
    prefetcher_.add(table, arguments[index], command->has(kWrite));
  });
  return command;
}

RequestParser::Status RequestBatch::parse(std::string_view input, const RequestLimits& limits,
                                          ParseProgress& progress, const Table& table) {
  clear();
  ParseProgress later_progress;
  bool names_members = false;
  while (!input.empty() && requests_.size() < kBatchRequests && !prefetcher_.is_full()) {
    if (source_ == Source::Record && input.front() != '*') break;
    const size_t first = arguments_.views.size();
    const auto [status, size] =
        parser_.parse(input, limits, requests_.empty() ? progress : later_progress, arguments_);
    if (status != RequestParser::Status::Complete) {
      if (requests_.empty()) return status;
      break;
    }
    input.remove_prefix(size);

    Request& request = requests_.emplace_back();
    request.first_argument = first;
    request.argument_count = arguments_.views.size() - first;
    request.size = size;
    request.first_lookup = prefetcher_.size();
    request.command = resolve_and_prefetch(table, first);
    names_members |= request.command != nullptr && request.command->members.first != 0;
  }
  prefetcher_.run();
  if (names_members) prefetch_members();
  return RequestParser::Status::Complete;
}

void RequestBatch::prefetch_members() {
  for (const Request& request : requests_) {
    if (request.command == nullptr || request.command->members.first == 0) continue;
    const Table* const table = prefetcher_.follow(request.first_lookup);
    if (table == nullptr) continue;
    const auto [first, step] = request.command->members;
    const size_t count = request.argument_count;
    for (size_t index = first > 0 ? first : count + first; index < count && !prefetcher_.is_full();
         index += step) {
      prefetcher_.add(*table, arguments_.views[request.first_argument + index],
                      request.command->has(kWrite));
    }
  }
  prefetcher_.run();
}

void RequestBatch::glance_at(std::string_view input, const RequestLimits& limits,
                             const Table& table) {
  const size_t first = arguments_.views.size();
  ParseProgress progress;
  if (parser_.parse(input, limits, progress, arguments_).status ==
      RequestParser::Status::Complete) {
    resolve_and_prefetch(table, first);
  }
}

}  // namespace mayfly
