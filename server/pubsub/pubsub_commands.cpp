#include <functional>

#include "protocol/glob.hpp"
#include "server/dispatch/call.hpp"
#include "server/dispatch/usage.hpp"
#include "server/pubsub/families.hpp"

namespace mayfly {
namespace {

using enum Topic;

// A confirmation is a push, which CLIENT REPLY does not silence. Shard channels are counted apart.
void confirm(const Call& call, Topic topic, std::optional<std::string_view> name) {
  ReplyWriter& reply = call.client.reply;
  const auto [channels, patterns, shard_channels] = call.client.subscriptions;
  reply.push(3);
  reply.bulk(call.command.name);
  name ? reply.bulk(*name) : reply.null();
  reply.integer(topic == ShardChannel ? shard_channels : channels + patterns);
}

template <Topic Kind>
void subscribe(PubSub& pubsub, Call& call) {
  if (Kind == ShardChannel && !call.may_block) {
    fail("ERR SSUBSCRIBE isn't allowed for a DENY BLOCKING client");
  }
  for (const std::string_view name : call.args.subspan(1)) {
    pubsub.subscribe(call.client, Kind, name);
    confirm(call, Kind, name);
  }
}

template <Topic Kind>
void unsubscribe(PubSub& pubsub, Call& call) {
  std::vector<std::string> names(call.args.begin() + 1, call.args.end());
  if (names.empty()) names = pubsub.subscriptions_of(call.client, Kind);
  if (names.empty()) return confirm(call, Kind, std::nullopt);
  for (const std::string& name : names) {
    pubsub.unsubscribe(call.client, Kind, name);
    confirm(call, Kind, name);
  }
}

template <Topic Kind>
void publish(PubSub& pubsub, const Forward& forward, Call& call) {
  forward(call.command.name, call.args.subspan(1));
  const size_t receivers = pubsub.publish(Kind, call.args[1], call.args[2]);
  call.reply.integer(receivers);
}

template <Topic Kind>
void channels(PubSub& pubsub, Call& call) {
  if (call.args.size() > 3) fail_subcommand(call.args[0], call.args[1]);
  std::vector<std::string_view> names;
  for (const auto& [name, audience] : pubsub.audiences(Kind)) {
    if (call.args.size() == 2 || glob_matches(call.args[2], name)) names.emplace_back(name);
  }
  call.reply.bulk_array(names);
}

template <Topic Kind>
void numsub(PubSub& pubsub, Call& call) {
  call.reply.array(2 * (call.args.size() - 2));
  for (const std::string_view name : call.args.subspan(2)) {
    const auto found = pubsub.audiences(Kind).find(name);
    call.reply.field(name, found == pubsub.audiences(Kind).end() ? 0 : found->second.size());
  }
}

void numpat(PubSub& pubsub, Call& call) {
  call.reply.integer(pubsub.topic_count(Pattern));
}

}  // namespace

void add_pubsub_commands(CommandTable& table, PubSub& pubsub, const Forward& forward) {
  constexpr CommandFlags kAsks = kPubSub | kAnyTime;
  constexpr CommandFlags kPublishes = kAsks | kFast | kMayWrite | kUnbounded;
  constexpr CommandFlags kLeaves = kAsks | kNoScript | kSubscriber;
  constexpr CommandFlags kJoins = kLeaves | kDenyOom;
  constexpr KeySpec kShards = key_range(1, -1, kNotKey);
  const auto with = [&](auto handler) { return std::bind_front(handler, std::ref(pubsub)); };
  // clang-format off
  table.add(Group::PubSub, {
    {.name = "publish", .arity = 3, .flags = kPublishes, .channels = ChannelSpec::First,
     .since = "2.0.0", .syntax = "channel message",
     .summary = "Sends a message to a channel, and counts the receivers.",
     .handler = std::bind_front(publish<Channel>, std::ref(pubsub), forward)},
    {.name = "spublish", .arity = 3, .flags = kPublishes, .keys = {key_at(1, kNotKey)},
     .channels = ChannelSpec::First, .since = "7.0.0", .syntax = "shardchannel message",
     .summary = "Sends a message to a shard channel.", .handler = std::bind_front(publish<ShardChannel>, std::ref(pubsub), forward)},
    {.name = "subscribe", .arity = -2, .flags = kJoins, .channels = ChannelSpec::All,
     .since = "2.0.0", .syntax = "channel...", .summary = "Listens to channels.",
     .handler = with(subscribe<Channel>)},
    {.name = "psubscribe", .arity = -2, .flags = kJoins, .channels = ChannelSpec::Patterns,
     .since = "2.0.0", .syntax = "pattern:pattern...",
     .summary = "Listens to the channels that match patterns.",
     .handler = with(subscribe<Pattern>)},
    {.name = "ssubscribe", .arity = -2, .flags = kJoins, .keys = {kShards},
     .channels = ChannelSpec::All, .since = "7.0.0", .syntax = "shardchannel...",
     .summary = "Listens to shard channels.", .handler = with(subscribe<ShardChannel>)},
    {.name = "unsubscribe", .arity = -1, .flags = kLeaves, .since = "2.0.0",
     .syntax = "[channel...]", .summary = "Leaves channels, or all of them.",
     .handler = with(unsubscribe<Channel>)},
    {.name = "punsubscribe", .arity = -1, .flags = kLeaves, .since = "2.0.0",
     .syntax = "[pattern:pattern...]", .summary = "Leaves patterns, or all of them.",
     .handler = with(unsubscribe<Pattern>)},
    {.name = "sunsubscribe", .arity = -1, .flags = kLeaves, .keys = {kShards}, .since = "7.0.0",
     .syntax = "[shardchannel...]", .summary = "Leaves shard channels, or all of them.",
     .handler = with(unsubscribe<ShardChannel>)},
    {.name = "pubsub", .arity = -2, .since = "2.8.0", .summary = "Looks at subscriptions."},
    {.name = "pubsub|channels", .arity = -2, .flags = kAsks, .since = "2.8.0",
     .syntax = "[pattern:pattern]", .summary = "Lists the channels that have subscribers.",
     .handler = with(channels<Channel>)},
    {.name = "pubsub|shardchannels", .arity = -2, .flags = kAsks, .since = "7.0.0",
     .syntax = "[pattern:pattern]", .summary = "Lists the shard channels that have subscribers.",
     .handler = with(channels<ShardChannel>)},
    {.name = "pubsub|numsub", .arity = -2, .flags = kAsks, .since = "2.8.0",
     .syntax = "[channel...]", .summary = "Counts the subscribers of channels.",
     .handler = with(numsub<Channel>)},
    {.name = "pubsub|shardnumsub", .arity = -2, .flags = kAsks, .since = "7.0.0",
     .syntax = "[shardchannel...]", .summary = "Counts the subscribers of shard channels.",
     .handler = with(numsub<ShardChannel>)},
    {.name = "pubsub|numpat", .arity = 2, .flags = kAsks, .since = "2.8.0",
     .summary = "Counts the patterns that have subscribers.", .handler = with(numpat)},
    help_row("pubsub|help", "6.2.0"),
  });
  // clang-format on
}

}  // namespace mayfly
