#include "server/dispatch/pipeline.hpp"

#include <spdlog/spdlog.h>

namespace mayfly {
namespace {

using namespace std::chrono_literals;

constexpr size_t kBatchRequests = 64;

// More than this would push the first out of the cache before they are used.
constexpr size_t kBatchLookups = 256;

// How long one client's commands may keep the others waiting, unless a single one takes longer.
constexpr Duration kClientShare = 1ms;

// The argument list of one huge request is not kept for the next.
constexpr size_t kRetainedArguments = 64 * 1024;

}  // namespace

Pipeline::Outcome Pipeline::serve(Client& client) {
  client.active_at = dispatcher_.read_clock();
  const Outcome outcome = run_batches(client);
  if (arguments_.views.capacity() > kRetainedArguments) arguments_ = {};
  parts_.clients.enforce_limits(client, client.active_at);
  return outcome;
}

Pipeline::Outcome Pipeline::run_batches(Client& client) {
  OutputBuffer& output = client.reply.buffer();
  const SteadyTime yield_at = client.active_at + kClientShare;
  while (client.is_open() && !client.input.unread().empty()) {
    const size_t backlog_limit = parts_.clients.reply_backlog_limit(client);
    if (output.size() >= backlog_limit) return Outcome::Stalled;
    output.set_limit(parts_.clients.reply_hard_limit(client));

    parse_batch(client);
    if (batch_.empty()) break;
    const Arguments arguments = arguments_.views;
    for (const Request& request : batch_) {
      if (request.argument_count > 0) {
        dispatcher_.dispatch(client, request.command,
                             arguments.subspan(request.first_argument, request.argument_count),
                             request.size);
      }
      client.input.consume(request.size);
      if (!client.is_open() || output.overflowed()) return Outcome::Drained;
      if (dispatcher_.last_reading() > yield_at) return Outcome::Yielded;
      if (output.size() >= backlog_limit) break;
    }
  }
  return Outcome::Drained;
}

// A batch ends before a request that is unfinished or malformed. Such a request is judged only as
// the first of a batch, since the commands before it may change the limits: AUTH does.
void Pipeline::parse_batch(Client& client) {
  const RequestLimits limits{parts_.settings.proto_max_bulk_len,
                             !parts_.clients.needs_authentication(client)};
  const Table& table = parts_.keyspace.database(client.database).table();
  batch_.clear();
  lookups_.clear();
  arguments_.clear();

  std::string_view input = client.input.unread();
  ParseProgress later_progress;
  while (!input.empty() && batch_.size() < kBatchRequests && lookups_.size() < kBatchLookups) {
    const size_t first = arguments_.views.size();
    const auto [status, size] =
        parser_.parse(input, limits, batch_.empty() ? client.progress : later_progress, arguments_);
    if (status != RequestParser::Status::Complete) {
      if (batch_.empty()) reject_input(client, status);
      break;
    }
    input.remove_prefix(size);

    const Arguments arguments = Arguments(arguments_.views).subspan(first);
    Command* const command = arguments.empty() ? nullptr : parts_.commands.resolve(arguments);
    batch_.push_back({command, first, arguments.size(), size});
    if (command != nullptr) prefetch_keys(table, *command, arguments);
  }
  for (const Lookup& lookup : lookups_) table.prefetch_entry(lookup.hash, lookup.may_insert);
}

inline void Pipeline::prefetch_keys(const Table& table, const Command& command,
                                    Arguments arguments) {
  command.for_each_key(arguments, [&](size_t index, const KeySpec& /*spec*/) {
    if (lookups_.size() == kBatchLookups) return;
    const uint64_t hash = table.hash(arguments[index]);
    table.prefetch_bucket(hash);
    lookups_.push_back({hash, command.has(kWrite)});
  });
}

void Pipeline::reject_input(Client& client, RequestParser::Status status) {
  if (status == RequestParser::Status::Http) {
    spdlog::debug("Closing client {}: it speaks HTTP", client.peer.address);
    client.close();
  } else if (status == RequestParser::Status::Malformed) {
    spdlog::debug("Closing client {}: it broke the protocol", client.peer.address);
    dispatcher_.reply_error(client, "ERR Protocol error: " + parser_.error());
    client.close_after_reply();
  }
}

}  // namespace mayfly
