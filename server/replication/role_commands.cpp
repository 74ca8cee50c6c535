#include <functional>

#include "server/commands/arguments.hpp"
#include "server/commands/timeouts.hpp"
#include "server/replication/failover.hpp"
#include "server/replication/replication_commands.hpp"

namespace mayfly {
namespace {

using Parts = ReplicationParts;
using std::chrono::milliseconds;

void replicaof(const Parts& parts, Call& call) {
  Replication& replication = parts.replication;
  if (parts.failover.is_under_way()) fail("ERR REPLICAOF not allowed while failing over.");
  if (is_keyword(call.args[1], "NO") && is_keyword(call.args[2], "ONE")) {
    if (replication.follower() != nullptr) replication.lead();
    return call.reply.ok();
  }
  if (call.client.role == Client::Role::Replica)
    fail("ERR Command is not valid when client is a replica.");
  const Replication::Address primary{
      call.args[1], to_integer_between(call.args[2], 0, UINT16_MAX, "ERR Invalid master port")};
  if (primary.first.empty() ||
      std::ranges::any_of(primary.first, [](char c) { return c <= ' '; })) {
    fail("ERR Invalid master host");
  }
  if (replication.follows(primary))
    return call.reply.status("OK Already connected to specified master");
  replication.follow(primary);
  call.reply.ok();
}

std::string_view name_of_state(const Follower& follower) {
  if (follower.link() == nullptr) return "connect";
  return follower.is_up() ? "connected" : follower.is_syncing() ? "sync" : "handshake";
}

void role(const Parts& parts, Call& call) {
  Replication& replication = parts.replication;
  ReplyWriter& reply = call.reply;
  if (const Follower* const follower = replication.follower()) {
    reply.array(5);
    reply.bulks("slave", parts.settings.replicaof[0]);
    reply.integer(to_integer(parts.settings.replicaof[1]));
    reply.bulk(name_of_state(*follower));
    return reply.integer(follower->is_up() ? static_cast<int64_t>(replication.offset()) : -1);
  }
  reply.array(3);
  reply.bulk("master");
  reply.integer(replication.offset());
  reply.array(replication.replicas.count_if(std::mem_fn(&Replica::is_online)));
  for (const auto& [id, replica] : replication.replicas.all()) {
    if (!replica.is_online() || !replica.client->is_open()) continue;
    reply.array(3);
    reply.bulks(replica.host, IntegerText(replica.port), std::to_string(replica.acknowledged));
  }
}

Failover::Plan to_plan(const Parts& parts, Arguments arguments) {
  Failover::Plan plan;
  for (Options options(arguments, 1); !options.done();) {
    if (!plan.deadline && options.take("TIMEOUT", 1)) {
      const int64_t timeout = to_integer(options.next());
      if (timeout <= 0) fail("ERR FAILOVER timeout must be greater than 0");
      plan.deadline = parts.clock.steady() + std::min(milliseconds(timeout), kLongestWait);
    } else if (!plan.target && options.take("TO", 2)) {
      plan.target = Replication::Address{options.next(), to_integer(options.next())};
    } else if (!plan.is_forced && options.take("FORCE")) {
      plan.is_forced = true;
    } else {
      fail_syntax();
    }
  }
  return plan;
}

void failover(const Parts& parts, Call& call) {
  if (call.args.size() == 2 && is_keyword(call.args[1], "ABORT")) {
    if (!parts.failover.is_under_way()) fail("ERR No failover in progress.");
    parts.failover.abort("a client has aborted it");
    return call.reply.ok();
  }
  Failover::Plan plan = to_plan(parts, call.args);
  const Replicas& replicas = parts.replication.replicas;
  if (parts.failover.is_under_way()) fail("ERR FAILOVER already in progress.");
  if (parts.replication.follower() != nullptr)
    fail("ERR FAILOVER is not valid when server is a replica.");
  if (replicas.attached_count() == 0) fail("ERR FAILOVER requires connected replicas.");
  if (plan.is_forced && !(plan.deadline && plan.target)) {
    fail("ERR FAILOVER with force option requires both a timeout and target HOST and IP.");
  }
  if (plan.target) {
    const auto is_target = [&](const Replica& replica) {
      return replica.is_attached() &&
             plan.target == Replication::Address{replica.host, replica.port};
    };
    if (replicas.count_if(is_target) == 0)
      fail("ERR FAILOVER target HOST and PORT is not a replica.");
    if (replicas.count_if(
            [&](const Replica& each) { return is_target(each) && each.is_online(); }) == 0) {
      fail("ERR FAILOVER target replica is not online.");
    }
  }
  parts.failover.begin(std::move(plan));
  call.reply.ok();
}

void await(const Parts& parts, Call& call, int64_t replicas, std::optional<bool> needs_own_log) {
  const auto timeout = to_timeout_in_milliseconds(call, call.args.back());
  Replication& replication = parts.replication;
  const Confirmations::Request request{
      &call.client, replication.offset_after(call.client), replicas, needs_own_log,
      timeout ? std::optional(parts.clock.steady() + *timeout) : std::nullopt};
  if (!replication.confirmations.answer_or_block(request, call.reply, call.may_block)) {
    replication.ask_for_acknowledgements();
  }
}

void wait(const Parts& parts, Call& call) {
  if (parts.replication.follower() != nullptr) {
    fail(
        "ERR WAIT cannot be used with replica instances. Please also note that since Redis 4.0 if "
        "a replica is configured to be writable (which is not the default) writes to replicas are "
        "just local and are not propagated.");
  }
  await(parts, call, to_integer(call.args[1]), std::nullopt);
}

void waitaof(const Parts& parts, Call& call) {
  const bool needs_own_log = to_integer_between(call.args[1], 0, 1) == 1;
  const int64_t replicas =
      to_integer_between(call.args[2], 0, INT64_MAX, "ERR value is out of range, must be positive");
  if (parts.replication.follower() != nullptr) {
    fail(
        "ERR WAITAOF cannot be used with replica instances. Please also note that writes to "
        "replicas are just local and are not propagated.");
  }
  if (needs_own_log && !parts.settings.appendonly) {
    fail("ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled.");
  }
  await(parts, call, replicas, needs_own_log);
}

}  // namespace

void add_role_commands(CommandTable& table, const ReplicationParts& parts) {
  constexpr CommandFlags kChangesRole = kAdmin | kNoScript | kStale;
  constexpr std::string_view kPrimarySyntax = "<(host port:integer) | (NO ONE)>";
  constexpr std::string_view kLeastOfShards = "request_policy:all_shards response_policy:agg_min";
  // clang-format off
  table.add(Group::Server, {
    {.name = "replicaof", .arity = 3, .flags = kChangesRole | kNoAsyncLoading, .since = "5.0.0",
     .syntax = kPrimarySyntax, .summary = "Follows another server, or stops following.",
     .handler = std::bind_front(replicaof, parts)},
    {.name = "slaveof", .arity = 3, .flags = kChangesRole | kNoAsyncLoading, .since = "1.0.0",
     .syntax = kPrimarySyntax, .summary = "The old name of REPLICAOF.",
     .handler = std::bind_front(replicaof, parts)},
    {.name = "role", .arity = 1, .flags = kAboutClient | kFast,
     .categories = {Category::Admin, Category::Dangerous}, .since = "2.8.12",
     .summary = "Tells whether this is a primary or a replica, and of whom.",
     .handler = std::bind_front(role, parts)},
    {.name = "failover", .arity = -1, .flags = kChangesRole, .since = "6.2.0",
     .syntax = "[TO (host port:integer [FORCE])] [ABORT] [TIMEOUT milliseconds:integer]",
     .summary = "Changes places with a replica, once that has every write.",
     .handler = std::bind_front(failover, parts)},
  });
  table.add(Group::Generic, {
    {.name = "wait", .arity = 3, .flags = kBlocking, .categories = {Category::Connection},
     .tips = kLeastOfShards, .since = "3.0.0", .syntax = "numreplicas:integer timeout:integer",
     .summary = "Waits until replicas have this connection's writes.",
     .handler = std::bind_front(wait, parts)},
    {.name = "waitaof", .arity = 4, .flags = kBlocking, .categories = {Category::Connection},
     .tips = kLeastOfShards, .since = "7.2.0",
     .syntax = "numlocal:integer numreplicas:integer timeout:integer",
     .summary = "Waits until they are durable in this server's log, and in those of replicas.",
     .handler = std::bind_front(waitaof, parts)},
  });
  // clang-format on
}

}  // namespace mayfly
