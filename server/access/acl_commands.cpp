#include "server/access/acl_commands.hpp"

#include <openssl/rand.h>

#include <functional>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "conf/config_error.hpp"
#include "server/commands/arguments.hpp"
#include "server/dispatch/call.hpp"
#include "server/dispatch/usage.hpp"

namespace mayfly {
namespace {

struct Parts {
  const CommandTable& table;
  Access& access;
  Users& users;
  Clients& clients;
  const PubSub& pubsub;
};

bool may_stay(const Parts& parts, const Client& client) {
  const User& user = *client.user;
  if (parts.users.find(user.name()) != client.user) return false;
  for (const Topic topic : {Topic::Channel, Topic::Pattern, Topic::ShardChannel}) {
    for (const std::string& name : parts.pubsub.subscriptions_of(client, topic)) {
      if (!user.allows_channel(name, topic == Topic::Pattern)) return false;
    }
  }
  return true;
}

// Makes a change, and closes the clients that have lost their user or one of their channels by it.
void change_users(const Parts& parts, const Call& call, FunctionRef<void()> change) {
  try {
    change();
  } catch (const ConfigError& error) {
    fail("ERR {}", error.what());
  }
  for (auto& [id, client] : parts.clients.all()) {
    if (client.role != Client::Role::Primary && !may_stay(parts, client))
      &client == &call.client ? client.close_after_reply() : client.close();
  }
}

void setuser(const Parts& parts, Call& call) {
  change_users(parts, call, [&] { parts.users.set(call.args[2], call.args.subspan(3)); });
  call.reply.ok();
}

void deluser(const Parts& parts, Call& call) {
  const Arguments names = call.args.subspan(2);
  if (std::ranges::contains(names, "default")) fail("ERR The 'default' user cannot be removed");
  size_t deleted = 0;
  change_users(parts, call, [&] {
    for (const std::string_view name : names) deleted += parts.users.erase(name) ? 1 : 0;
  });
  call.reply.integer(deleted);
}

template <bool Loads>
void use_file(const Parts& parts, Call& call) {
  if (call.settings.aclfile.empty()) {
    fail(
        "ERR This Redis instance is not configured to use an ACL file. You may want to specify "
        "users via the ACL SETUSER command and then issue a CONFIG REWRITE (assuming you have a "
        "Redis configuration file set) in order to store users in the Redis configuration.");
  }
  change_users(parts, call, [&] { Loads ? parts.users.load_file() : parts.users.save_file(); });
  call.reply.ok();
}

void reply_selector(ReplyWriter& reply, const Selector& selector) {
  reply.bulks("commands", selector.describe_commands(), "keys", selector.describe_keys(),
              "channels", selector.describe_channels());
}

void getuser(const Parts& parts, Call& call) {
  const std::shared_ptr<User> user = parts.users.find(call.args[2]);
  if (!user) return call.reply.null();
  ReplyWriter& reply = call.reply;
  reply.map(6);
  reply.bulk("flags");
  reply.set(user->flags().size());
  for (const std::string_view flag : user->flags()) reply.bulk(flag);
  reply.bulk("passwords");
  reply.bulk_array(user->password_hashes());
  reply_selector(reply, user->selectors().front());
  reply.bulk("selectors");
  reply.array(user->selectors().size() - 1);
  for (const Selector& selector : user->selectors().subspan(1)) {
    reply.map(3);
    reply_selector(reply, selector);
  }
}

template <bool WithRules>
void list(const Parts& parts, Call& call) {
  call.reply.array(parts.users.all().size());
  for (const auto& [name, user] : parts.users.all()) {
    call.reply.bulk(WithRules ? fmt::format("user {} {}", name, user->describe()) : name);
  }
}

void whoami(Call& call) {
  call.reply.bulk(call.client.user->name());
}

void cat(const Parts& parts, Call& call) {
  if (call.args.size() > 3) fail_subcommand(call.args[0], call.args[1]);
  std::vector<std::string_view> names;
  if (call.args.size() == 2) {
    for (const std::string_view name : kCategoryNames) names.push_back(name.substr(1));
  } else if (const auto category = find_category(call.args[2])) {
    for (const Command& command : parts.table.all()) {
      if (command.categories.has(*category)) names.push_back(command.name);
    }
  } else {
    fail("ERR Unknown category '{}'", excerpt(call.args[2]));
  }
  call.reply.bulk_array(names);
}

void dryrun(const Parts& parts, Call& call) {
  const std::shared_ptr<User> user = parts.users.find(call.args[2]);
  if (!user) fail("ERR User '{}' not found", excerpt(call.args[2]));
  const Arguments request = call.args.subspan(3);
  const Command* const command = parts.table.resolve(request);
  if (command == nullptr) fail("ERR Command '{}' not found", excerpt(request[0]));
  if (!command->accepts(request.size())) fail_arity(command->name);
  const std::optional<Denial> denial = user->check(*command, request);
  denial ? call.reply.bulk(Access::explain(*user, *command, request, *denial)) : call.reply.ok();
}

void genpass(Call& call) {
  constexpr int64_t kMaxBits = 4096;
  if (call.args.size() > 3) fail_subcommand(call.args[0], call.args[1]);
  const int64_t bits = call.args.size() == 3 ? to_integer(call.args[2]) : 256;
  if (bits < 1 || bits > kMaxBits) {
    fail(
        "ERR ACL GENPASS argument must be the number of bits for the output password, a positive "
        "number up to 4096");
  }
  std::array<unsigned char, kMaxBits / 8> bytes;
  if (RAND_bytes(bytes.data(), bytes.size()) != 1) fail("ERR the system gave no random bytes");
  call.reply.bulk(fmt::format("{:02x}", fmt::join(bytes, "")).substr(0, (bits + 3) / 4));
}

void log(const Parts& parts, Call& call) {
  constexpr std::string_view kReasons[] = {"auth", "command", "key", "channel", "tls-cert"};
  if (call.args.size() > 3) fail_subcommand(call.args[0], call.args[1]);
  std::deque<Access::Record>& records = parts.access.log;
  if (call.args.size() == 3 && is_keyword(call.args[2], "RESET")) {
    records.clear();
    return call.reply.ok();
  }
  const int64_t wanted = call.args.size() == 3 ? to_integer(call.args[2]) : 10;
  const int64_t count = std::clamp<int64_t>(wanted, 0, std::ssize(records));
  ReplyWriter& reply = call.reply;
  reply.array(count);
  for (int64_t i = 0; i < count; ++i) {
    const Access::Record& record = records[i];
    reply.map(10);
    reply.field("count", record.count);
    reply.bulks("reason", kReasons[static_cast<size_t>(record.subject)], "context", record.context,
                "object", record.object, "username", record.user, "age-seconds");
    reply.decimal(std::chrono::duration<double>(call.now() - record.last_time).count());
    reply.bulks("client-info", record.client);
    reply.field("entry-id", record.id);
    reply.field("timestamp-created", record.first_time.time_since_epoch().count());
    reply.field("timestamp-last-updated", record.last_time.time_since_epoch().count());
  }
}

}  // namespace

void add_acl_commands(CommandTable& table, Access& access, Clients& clients, const PubSub& pubsub) {
  const Parts parts{table, access, access.users(), clients, pubsub};
  const auto with = [&](auto handler) { return std::bind_front(handler, parts); };
  // clang-format off
  table.add(Group::Server, {
    {.name = "acl", .arity = -2, .since = "6.0.0", .summary = "Manages users and their rights."},
    {.name = "acl|setuser", .arity = -3, .flags = kOperator, .tips = kOnAllNodes, .since = "6.0.0",
     .syntax = "username [rule...]", .summary = "Makes or changes a user: by all rules, or none.",
     .handler = with(setuser)},
    {.name = "acl|deluser", .arity = -3, .flags = kOperator, .tips = kOnAllNodes, .since = "6.0.0",
     .syntax = "username...", .summary = "Deletes users and closes their connections.",
     .handler = with(deluser)},
    {.name = "acl|getuser", .arity = 3, .flags = kOperator, .since = "6.0.0", .syntax = "username",
     .summary = "Describes a user.", .handler = with(getuser)},
    {.name = "acl|list", .arity = 2, .flags = kOperator, .since = "6.0.0",
     .summary = "Lists the users with their rules.", .handler = with(list<true>)},
    {.name = "acl|users", .arity = 2, .flags = kOperator, .since = "6.0.0",
     .summary = "Lists the users' names.", .handler = with(list<false>)},
    {.name = "acl|whoami", .arity = 2, .flags = kAboutClient, .since = "6.0.0",
     .summary = "Names this connection's user.", .handler = whoami},
    {.name = "acl|cat", .arity = -2, .flags = kAboutClient, .since = "6.0.0",
     .syntax = "[category]", .summary = "Lists the categories, or the commands in one.",
     .handler = with(cat)},
    {.name = "acl|dryrun", .arity = -4, .flags = kOperator, .since = "7.0.0",
     .syntax = "username command [arg...]", .summary = "Tells whether a user may run a request.",
     .handler = with(dryrun)},
    {.name = "acl|genpass", .arity = -2, .flags = kAboutClient, .since = "6.0.0",
     .syntax = "[bits:integer]", .summary = "Makes a random password.", .handler = genpass},
    {.name = "acl|log", .arity = -2, .flags = kOperator, .since = "6.0.0",
     .syntax = "[<count:integer | RESET>]", .summary = "Lists recent refusals, newest first.",
     .handler = with(log)},
    {.name = "acl|load", .arity = 2, .flags = kOperator, .since = "6.0.0",
     .summary = "Replaces the users with those of `aclfile`.", .handler = with(use_file<true>)},
    {.name = "acl|save", .arity = 2, .flags = kOperator, .tips = kOnAllNodes, .since = "6.0.0",
     .summary = "Writes the users to `aclfile`.", .handler = with(use_file<false>)},
    help_row("acl|help", "6.0.0"),
  });
  // clang-format on
}

}  // namespace mayfly
