#include <functional>

#include "protocol/words.hpp"
#include "server/commands/arguments.hpp"
#include "server/replication/failover.hpp"
#include "server/replication/replication_commands.hpp"

namespace mayfly {
namespace {

using Parts = ReplicationParts;

// It goes into INFO's lists, which Sentinel takes apart.
std::string to_host(std::string_view text) {
  constexpr size_t kMaxBytes = 255;
  const auto fits = [](char c) { return c > ' ' && c < 0x7f && c != ',' && c != '='; };
  if (text.size() > kMaxBytes || !std::ranges::all_of(text, fits)) {
    fail("ERR REPLCONF ip-address provided by replica instance is not an address");
  }
  return std::string(text);
}

void take_note(Replica& replica, std::string_view option, std::string_view value) {
  if (is_keyword(option, "LISTENING-PORT")) {
    replica.port = to_integer(value);
  } else if (is_keyword(option, "IP-ADDRESS")) {
    replica.host = to_host(value);
  } else if (is_keyword(option, "CAPA")) {
    replica.wishes.end_mark |= is_keyword(value, "EOF");
    replica.is_mayfly |= is_keyword(value, "MAYFLY");
  } else if (is_keyword(option, "RDB-ONLY")) {
    replica.wants_stream = to_integer_between(value, 0, 1) == 0;
  } else if (is_keyword(option, "RDB-FILTER-ONLY") &&
             (value.empty() || is_keyword(value, "FUNCTIONS"))) {
    replica.wishes.keys = false;
  } else {
    fail("ERR Unrecognized REPLCONF option: {}", excerpt(option));
  }
}

// ACK and GETACK get no reply, whoever sends them.
void replconf(const Parts& parts, Call& call) {
  if (call.args.size() % 2 == 0) fail_syntax();
  Replicas& replicas = parts.replication.replicas;
  Options options(call.args, 1);
  if (options.take("GETACK")) return parts.replication.acknowledge();
  if (options.take("ACK")) {
    const int64_t offset = parse_integer(options.next()).value_or(-1);
    const int64_t logged = options.take("FACK") ? parse_integer(options.next()).value_or(-1) : -1;
    if (call.client.role != Client::Role::Replica || offset < 0) return;
    return replicas.acknowledge(replicas.of(call.client), offset,
                                logged >= 0 ? std::optional<uint64_t>(logged) : std::nullopt);
  }
  if (call.client.role != Client::Role::Normal) fail("ERR REPLCONF has to come before PSYNC");
  while (!options.done()) {
    const std::string_view option = options.next();
    take_note(replicas.of(call.client), option, options.next());
  }
  call.reply.ok();
}

Replica& admit(const Parts& parts, Call& call) {
  if (call.client.role != Client::Role::Normal || call.client.is_monitor ||
      call.client.is_subscribed() || call.client.is_tracking) {
    fail("ERR This connection is already receiving a stream");
  }
  if (parts.failover.is_under_way()) fail("NOMASTERLINK Can't SYNC while failing over");
  if (const Follower* const follower = parts.replication.follower();
      follower && !follower->is_up()) {
    fail("NOMASTERLINK Can't SYNC while not connected with my master");
  }
  Replicas& replicas = parts.replication.replicas;
  Replica& replica = replicas.of(call.client);
  if (replica.is_mayfly || !replica.wants_stream) return replica;
  if (const auto name = replicas.key_beyond_redis()) {
    fail(
        "ERR only Mayfly can be a replica while members of sets or sorted sets have deadlines, as "
        "in {}",
        quote(excerpt(*name)));
  }
  return replica;
}

void sync(const Parts& parts, Call& call) {
  Replica& replica = admit(parts, call);
  replica.acknowledges = false;
  parts.replication.replicas.start_over(replica);
}

// Its offset is that of the next byte, counted from 1.
void psync(const Parts& parts, Call& call) {
  Replication& replication = parts.replication;
  const std::string_view id = call.args[1];
  const int64_t next = to_integer(call.args[2]);
  if (call.args.size() > 3 && is_keyword(call.args[3], "FAILOVER")) {
    if (replication.follower() == nullptr) fail("ERR PSYNC FAILOVER can't be sent to a master.");
    if (id != replication.backlog.id()) fail("ERR PSYNC FAILOVER replid must match my replid.");
    replication.lead();
  }

  Replica& replica = admit(parts, call);
  const bool can_read_backlog = replica.is_mayfly || call.keyspace.arena().set_deadlines_given == 0;
  if (next > 0 && replica.wants_stream && can_read_backlog &&
      replication.backlog.can_continue(id, next - 1)) {
    call.reply.status("CONTINUE " + replication.backlog.id());
    return replication.replicas.resume(replica, next - 1);
  }
  if (id != "?") ++parts.stats.refused_partial_syncs;
  replication.replicas.start_over(replica);
}

}  // namespace

void add_sync_commands(CommandTable& table, const ReplicationParts& parts) {
  constexpr CommandFlags kAttaches = kAdmin | kNoScript | kNoAsyncLoading | kNoMulti;
  // clang-format off
  table.add(Group::Server, {
    {.name = "replconf", .arity = -1, .flags = kOperator | kAllowBusy, .since = "3.0.0",
     .summary = "Carries what a replica and its primary tell each other.",
     .handler = std::bind_front(replconf, parts)},
    {.name = "psync", .arity = -3, .flags = kAttaches, .since = "2.8.0",
     .syntax = "replicationid offset:integer",
     .summary = "Asks for the replication stream from an offset, or else for a snapshot first.",
     .handler = std::bind_front(psync, parts)},
    {.name = "sync", .arity = 1, .flags = kAttaches, .since = "1.0.0",
     .summary = "Asks for a snapshot, and the stream after it.",
     .handler = std::bind_front(sync, parts)},
  });
  // clang-format on
}

}  // namespace mayfly
