#include "server/dispatch/pipeline.hpp"

#include <spdlog/spdlog.h>

namespace mayfly {
namespace {

using namespace std::chrono_literals;

constexpr size_t kBatchRequests = 64;

// How long one client's commands may keep the others waiting, unless a single one takes longer.
constexpr Duration kClientShare = 1ms;

// The argument list of one huge request is not kept for the next.
constexpr size_t kRetainedArguments = 64 * 1024;

}  // namespace

Pipeline::Outcome Pipeline::serve(Client& client) {
  client.active_at = parts_.timekeeper.read_clock();
  const Outcome outcome = run_batches(client);
  prefetcher_.clear();
  if (arguments_.views.capacity() > kRetainedArguments) arguments_ = {};
  parts_.clients.enforce_limits(client, client.active_at);
  return outcome;
}

Pipeline::Outcome Pipeline::run_batches(Client& client) {
  OutputBuffer& output = client.reply.buffer();
  const SteadyTime yield_at = client.active_at + kClientShare;
  if (client.blocked) return Outcome::Blocked;
  while (client.is_open() && !client.input.unread().empty()) {
    const size_t backlog_limit = parts_.clients.reply_backlog_limit(client);
    if (output.size() >= backlog_limit) return Outcome::Stalled;
    output.set_limit(parts_.clients.reply_hard_limit(client));

    parse_batch(client);
    if (batch_.empty()) break;
    const Arguments arguments = arguments_.views;
    for (const Request& request : batch_) {
      if (request.argument_count > 0) {
        prefetcher_.expect(request.first_lookup);
        const Arguments own = arguments.subspan(request.first_argument, request.argument_count);
        if (!dispatcher_.dispatch(client, request.command, own, request.size))
          return Outcome::Blocked;
        dispatcher_.serve_blocked();
      }
      client.input.consume(request.size);
      if (!client.is_open() || output.overflowed()) return Outcome::Drained;
      if (client.blocked) return Outcome::Blocked;
      if (parts_.timekeeper.last_reading() > yield_at) return Outcome::Yielded;
      if (output.size() >= backlog_limit) break;
    }
  }
  return Outcome::Drained;
}

// A batch ends before a request that is unfinished or malformed. Such a request is judged only as
// the first of a batch, since the commands before it may change the limits: AUTH does.
void Pipeline::parse_batch(Client& client) {
  const RequestLimits limits = limits_of(client);
  const Table& table = table_of(client);
  batch_.clear();
  prefetcher_.clear();
  arguments_.clear();

  std::string_view input = client.input.unread();
  ParseProgress later_progress;
  bool names_members = false;
  while (!input.empty() && batch_.size() < kBatchRequests && !prefetcher_.is_full()) {
    const size_t first = arguments_.views.size();
    const auto [status, size] =
        parser_.parse(input, limits, batch_.empty() ? client.progress : later_progress, arguments_);
    if (status != RequestParser::Status::Complete) {
      if (batch_.empty()) reject_input(client, status);
      break;
    }
    input.remove_prefix(size);

    Request& request = batch_.emplace_back();
    request.first_argument = first;
    request.argument_count = arguments_.views.size() - first;
    request.size = size;
    request.first_lookup = prefetcher_.size();
    request.command = resolve_and_prefetch(table, first);
    names_members |= request.command != nullptr && request.command->members.first != 0;
  }
  prefetcher_.run();
  if (names_members) prefetch_members();
}

void Pipeline::prefetch_members() {
  for (const Request& request : batch_) {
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

void Pipeline::anticipate(std::span<const Client* const> clients) {
  arguments_.clear();
  for (const Client* client : clients) {
    const size_t first = arguments_.views.size();
    ParseProgress progress;
    if (parser_.parse(client->input.unread(), limits_of(*client), progress, arguments_).status ==
        RequestParser::Status::Complete) {
      resolve_and_prefetch(table_of(*client), first);
    }
  }
  prefetcher_.run();
  prefetcher_.clear();
}

// Of the request that was parsed last.
inline Command* Pipeline::resolve_and_prefetch(const Table& table, size_t first_argument) {
  const Arguments arguments = Arguments(arguments_.views).subspan(first_argument);
  Command* const command = arguments.empty() ? nullptr : parts_.commands.resolve(arguments);
  if (command == nullptr) return nullptr;
  command->for_each_key(arguments, [&](size_t index, const KeySpec& /*spec*/) {
    prefetcher_.add(table, arguments[index], command->has(kWrite));
  });
  return command;
}

RequestLimits Pipeline::limits_of(const Client& client) const {
  return {parts_.settings.proto_max_bulk_len, !parts_.clients.needs_authentication(client)};
}

const Table& Pipeline::table_of(const Client& client) const {
  return parts_.keyspace.database(client.database).table();
}

void Pipeline::reject_input(Client& client, RequestParser::Status status) {
  if (status == RequestParser::Status::Http) {
    spdlog::debug("Closing client {}: it speaks HTTP", client.peer.address);
    client.close();
  } else if (status == RequestParser::Status::Malformed) {
    spdlog::debug("Closing client {}: it broke the protocol", client.peer.address);
    dispatcher_.reply_error(client.reply, "ERR Protocol error: " + parser_.error());
    client.close_after_reply();
  }
}

}  // namespace mayfly
