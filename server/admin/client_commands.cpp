#include <functional>
#include <ranges>

#include "server/admin/client_names.hpp"
#include "server/admin/families.hpp"
#include "server/clients/client_description.hpp"
#include "server/commands/arguments.hpp"
#include "server/commands/timeouts.hpp"
#include "server/dispatch/dispatcher.hpp"
#include "server/dispatch/usage.hpp"
#include "server/replication/confirmations.hpp"

namespace mayfly {
namespace {

using Parts = ClientParts;
using Filter = std::function<bool(const Client&)>;

Filter of_type(std::string_view type) {
  using enum Client::Role;
  const bool is_subscriber = is_keyword(type, "PUBSUB");
  const bool is_replica = is_keyword(type, "REPLICA") || is_keyword(type, "SLAVE");
  const auto role = is_replica ? Replica : is_keyword(type, "MASTER") ? Primary : Normal;
  if (role == Normal && !is_subscriber && !is_keyword(type, "NORMAL")) {
    fail("ERR Unknown client type '{}'", excerpt(type));
  }
  return [=](const Client& client) {
    return client.role == role && client.is_subscribed() == is_subscriber;
  };
}

std::vector<Client*> select(Clients& clients, std::span<const Filter> filters) {
  std::vector<Client*> selected;
  for (Client& client : std::views::values(clients.all())) {
    const auto passes = [&](const Filter& filter) { return filter(client); };
    if (client.state() != Client::State::Closed && std::ranges::all_of(filters, passes)) {
      selected.push_back(&client);
    }
  }
  return selected;
}

void id(Call& call) {
  call.reply.integer(call.client.id);
}

void info(const Parts& parts, Call& call) {
  call.reply.verbatim(describe(call.client, parts.clock.steady()) + '\n');
}

void list(const Parts& parts, Call& call) {
  std::vector<Client*> listed;
  Options options(call.args, 2);
  if (options.take("ID", 1)) {
    for (const std::string_view text : options.rest()) {
      Client* const client = parts.clients.find(to_integer(text, "ERR Invalid client ID"));
      if (client != nullptr) listed.push_back(client);
    }
  } else {
    std::vector<Filter> filters;
    if (options.rest().size() == 2 && options.take("TYPE")) {
      filters.push_back(of_type(options.next()));
    }
    options.expect_done();
    listed = select(parts.clients, filters);
  }

  const SteadyTime now = parts.clock.steady();
  std::string lines;
  for (const Client* client : listed) lines += describe(*client, now) + '\n';
  call.reply.verbatim(lines);
}

Filter at_address(std::string Peer::* end, std::string_view address) {
  return [=](const Client& client) { return client.peer.*end == address; };
}

std::vector<Filter> kill_filters(const Parts& parts, const Call& call) {
  const SteadyTime now = parts.clock.steady();
  std::vector<Filter> filters;
  bool spares_caller = true;
  for (Options options(call.args, 2); !options.done();) {
    if (options.take("ID", 1)) {
      const uint64_t wanted = to_integer_between(options.next(), 1, INT64_MAX,
                                                 "ERR client-id should be greater than 0");
      filters.emplace_back([=](const Client& client) { return client.id == wanted; });
    } else if (options.take("MAXAGE", 1)) {
      const int64_t age =
          to_integer(options.next(), "ERR maxage is not an integer or out of range");
      if (age <= 0) fail("ERR maxage should be greater than 0");
      filters.emplace_back(
          [=](const Client& client) { return seconds_between(client.connected_at, now) >= age; });
    } else if (options.take("TYPE", 1)) {
      filters.push_back(of_type(options.next()));
    } else if (options.take("ADDR", 1)) {
      filters.push_back(at_address(&Peer::address, options.next()));
    } else if (options.take("LADDR", 1)) {
      filters.push_back(at_address(&Peer::local_address, options.next()));
    } else if (options.take("USER", 1)) {
      const std::string_view name = options.next();
      const std::shared_ptr<User> user = parts.users.find(name);
      if (!user) fail("ERR No such user '{}'", excerpt(name));
      filters.emplace_back([=](const Client& client) { return client.user == user; });
    } else if (options.take("SKIPME", 1)) {
      spares_caller = to_choice(options.next(), "YES", "NO");
    } else {
      fail_syntax();
    }
  }
  if (spares_caller) {
    filters.emplace_back([&](const Client& client) { return &client != &call.client; });
  }
  return filters;
}

void kill(const Parts& parts, Call& call) {
  const bool is_old_form = call.args.size() == 3;
  const std::vector<Client*> victims =
      select(parts.clients, is_old_form ? std::vector{at_address(&Peer::address, call.args[2])}
                                        : kill_filters(parts, call));
  if (is_old_form && victims.empty()) fail("ERR No such client");
  for (Client* victim : victims) {
    victim == &call.client ? victim->close_after_reply() : victim->close();
  }
  is_old_form ? call.reply.ok() : call.reply.integer(victims.size());
}

void unblock(const Parts& parts, Call& call) {
  if (call.args.size() > 4) fail_subcommand(call.args[0], call.args[1]);
  const bool with_error = call.args.size() == 4 && !is_keyword(call.args[3], "TIMEOUT");
  if (with_error && !is_keyword(call.args[3], "ERROR")) {
    fail("ERR CLIENT UNBLOCK reason should be TIMEOUT or ERROR");
  }
  Client* const client = parts.clients.find(to_integer(call.args[2]));
  const auto end_wait_in = [&](auto& waits) {
    if (client == nullptr || !waits.contains(*client)) return false;
    if (with_error) {
      parts.dispatcher.reply_error_to(*client, "UNBLOCKED client unblocked via CLIENT UNBLOCK");
      waits.release(*client);
    } else {
      waits.time_out(*client);
    }
    return true;
  };
  call.reply.integer(end_wait_in(parts.blocked) || end_wait_in(parts.confirmations));
}

void pause(const Parts& parts, Call& call) {
  if (call.args.size() > 4) fail_subcommand(call.args[0], call.args[1]);
  const bool only_writes = call.args.size() == 4 && is_keyword(call.args[3], "WRITE");
  if (call.args.size() == 4 && !only_writes && !is_keyword(call.args[3], "ALL")) {
    fail("ERR CLIENT PAUSE mode must be WRITE or ALL");
  }
  if (const auto length = to_timeout_in_milliseconds(call, call.args[2])) {
    parts.pause.start(only_writes ? Pause::Scope::Writes : Pause::Scope::All,
                      parts.clock.steady() + *length);
  }
  call.reply.ok();
}

void unpause(const Parts& parts, Call& call) {
  parts.pause.end();
  call.reply.ok();
}

void set_replies(Call& call) {
  Client& client = call.client;
  if (is_keyword(call.args[2], "SKIP")) {
    if (client.replies != Client::Replies::Off) client.replies = Client::Replies::SkipNext;
  } else if (to_choice(call.args[2], "ON", "OFF")) {
    client.replies = Client::Replies::On;
    client.reply.ok();
  } else {
    client.replies = Client::Replies::Off;
  }
}

void getname(Call& call) {
  call.client.name.empty() ? call.reply.null() : call.reply.bulk(call.client.name);
}

void setname(Call& call) {
  check_client_label(call.args[2]);
  call.client.name = call.args[2];
  call.reply.ok();
}

void setinfo(Call& call) {
  const std::string_view attribute = call.args[2];
  const bool is_name = is_keyword(attribute, "LIB-NAME");
  if (!is_name && !is_keyword(attribute, "LIB-VER")) {
    fail("ERR Unrecognized option '{}'", excerpt(attribute));
  }
  check_client_label(call.args[3], attribute);
  (is_name ? call.client.library_name : call.client.library_version) = call.args[3];
  call.reply.ok();
}

template <bool Client::* Switch>
void set_switch(Call& call) {
  call.client.*Switch = to_choice(call.args[2], "ON", "OFF");
  call.reply.ok();
}

}  // namespace

void add_client_commands(CommandTable& table, const ClientParts& parts) {
  // clang-format off
  table.add(Group::Connection, {
    {.name = "client", .arity = -2, .since = "2.4.0", .summary = "Manages connections."},
    {.name = "client|id", .arity = 2, .flags = kAboutClient, .since = "5.0.0",
     .summary = "Gives this connection's number, which no other ever has.", .handler = id},
    {.name = "client|info", .arity = 2, .flags = kAboutClient, .tips = kVaryingOutput,
     .since = "6.2.0", .summary = "Describes this connection.",
     .handler = std::bind_front(info, parts)},
    {.name = "client|list", .arity = -2, .flags = kOperator, .tips = kVaryingOutput,
     .since = "2.4.0",
     .syntax = "[TYPE <NORMAL | MASTER | REPLICA | PUBSUB>] [ID client-id:integer...]",
     .summary = "Describes connections, one on each line.",
     .handler = std::bind_front(list, parts)},
    {.name = "client|kill", .arity = -3, .flags = kOperator, .since = "2.4.0",
     .syntax = "<address | <[ID client-id:integer]"
               " | [TYPE <NORMAL | MASTER | SLAVE | REPLICA | PUBSUB>] | [USER username]"
               " | [ADDR address] | [LADDR address] | [SKIPME <YES | NO>]"
               " | [MAXAGE seconds:integer]>...>",
     .summary = "Closes the connections that pass every filter.",
     .handler = std::bind_front(kill, parts)},
    {.name = "client|unblock", .arity = -3, .flags = kOperator, .since = "5.0.0",
     .syntax = "client-id:integer [<TIMEOUT | ERROR>]",
     .summary = "Ends another connection's wait in a blocking command.",
     .handler = std::bind_front(unblock, parts)},
    {.name = "client|pause", .arity = -3, .flags = kOperator, .since = "3.0.0",
     .syntax = "timeout:integer [<WRITE | ALL>]",
     .summary = "Holds back all commands, or all writes, and expiry for some milliseconds.",
     .handler = std::bind_front(pause, parts)},
    {.name = "client|unpause", .arity = 2, .flags = kOperator, .since = "6.2.0",
     .summary = "Ends a pause.", .handler = std::bind_front(unpause, parts)},
    {.name = "client|reply", .arity = 3, .flags = kAboutClient, .since = "3.2.0",
     .syntax = "<ON | OFF | SKIP>", .summary = "Turns this connection's replies off or on.",
     .handler = set_replies},
    {.name = "client|getname", .arity = 2, .flags = kAboutClient, .since = "2.6.9",
     .summary = "Gives this connection's name.", .handler = getname},
    {.name = "client|setname", .arity = 3, .flags = kAboutClient, .tips = kOnAllNodes,
     .since = "2.6.9", .syntax = "connection-name", .summary = "Names this connection.",
     .handler = setname},
    {.name = "client|setinfo", .arity = 4, .flags = kAboutClient, .tips = kOnAllNodes,
     .since = "7.2.0", .syntax = "<LIB-NAME libname | LIB-VER libver>",
     .summary = "Records which library made this connection.", .handler = setinfo},
    {.name = "client|no-evict", .arity = 3, .flags = kOperator, .since = "7.0.0",
     .syntax = "<ON | OFF>", .summary = "Exempts this connection from being closed for memory.",
     .handler = set_switch<&Client::no_evict>},
    {.name = "client|no-touch", .arity = 3, .flags = kAboutClient, .since = "7.2.0",
     .syntax = "<ON | OFF>", .summary = "Keeps this connection's commands from counting as uses.",
     .handler = set_switch<&Client::no_touch>},
    help_row("client|help", "5.0.0"),
  });
  // clang-format on
}

}  // namespace mayfly
