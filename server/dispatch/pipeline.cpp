#include "server/dispatch/pipeline.hpp"

#include <spdlog/spdlog.h>

namespace mayfly {
namespace {

using namespace std::chrono_literals;

// How long one client's commands may keep the others waiting, unless a single one takes longer.
constexpr Duration kClientShare = 1ms;

// No more input than this is looked through to see whether it only reads.
constexpr size_t kMaxForeseenBytes = 64 * 1024;

}  // namespace

Pipeline::Outcome Pipeline::serve(Client& client) {
  client.active_at = parts_.timekeeper.read_clock();
  const Outcome outcome = run_batches(client);
  batch_.clear();
  parts_.clients.enforce_limits(client, client.active_at);
  return outcome;
}

Pipeline::Outcome Pipeline::run_batches(Client& client) {
  OutputBuffer& output = client.reply.buffer();
  const SteadyTime yield_at = client.active_at + kClientShare;
  if (client.blocked) return Outcome::Blocked;
  while (client.is_open() && !client.input.unread().empty()) {
    const auto [for_reads, for_all] = parts_.clients.reply_backlog_limits(client);
    const bool is_behind = output.size() >= for_reads;
    if (is_behind && (output.size() >= for_all || only_reads(client))) return Outcome::Stalled;
    const size_t backlog_limit = is_behind ? for_all : for_reads;
    output.set_limit(parts_.clients.reply_hard_limit(client));

    const RequestParser::Status status =
        batch_.parse(client.input.unread(), limits_of(client), client.progress, table_of(client));
    if (status != RequestParser::Status::Complete) {
      reject_input(client, status);
      break;
    }
    for (const RequestBatch::Request& request : batch_.requests()) {
      if (request.argument_count > 0) {
        if (!dispatcher_.dispatch(client, request.command, batch_.open(request), request.size)) {
          return Outcome::Blocked;
        }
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

bool Pipeline::only_reads(const Client& client) {
  std::string_view input = client.input.unread();
  if (input.size() > kMaxForeseenBytes) return false;
  while (!input.empty()) {
    ParseProgress progress;
    const RequestParser::Status status =
        batch_.parse(input, limits_of(client), progress, table_of(client));
    if (status != RequestParser::Status::Complete) {
      return status == RequestParser::Status::Incomplete;
    }
    for (const RequestBatch::Request& request : batch_.requests()) {
      if (request.command == nullptr || !request.command->has(kReadOnly)) return false;
      input.remove_prefix(request.size);
    }
  }
  return true;
}

void Pipeline::anticipate(std::span<const Client* const> clients) {
  for (const Client* client : clients) {
    batch_.glance_at(client->input.unread(), limits_of(*client), table_of(*client));
  }
  parts_.keyspace.prefetcher().run();
  batch_.clear();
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
    dispatcher_.reply_error(client.reply, "ERR Protocol error: " + batch_.error());
    client.close_after_reply();
  }
}

}  // namespace mayfly
