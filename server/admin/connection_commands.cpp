#include <functional>

#include "conf/version.hpp"
#include "server/access/access.hpp"
#include "server/admin/client_names.hpp"
#include "server/admin/families.hpp"
#include "server/commands/arguments.hpp"
#include "server/dispatch/call.hpp"

namespace mayfly {
namespace {

void ping(Call& call) {
  if (call.args.size() > 2) fail_arity(call.command.name);
  if (call.client.is_subscribed() && !call.client.reply.is_resp3()) {
    call.reply.array(2);
    return call.reply.bulks("pong", call.args.size() == 2 ? call.args[1] : "");
  }
  call.args.size() == 1 ? call.reply.status("PONG") : call.reply.bulk(call.args[1]);
}

void echo(Call& call) {
  call.reply.bulk(call.args[1]);
}

void authenticate(Access& access, Call& call, std::string_view user, std::string_view password) {
  if (!access.authenticate(call.client, user, password, call.args[0])) {
    fail("WRONGPASS invalid username-password pair or user is disabled.");
  }
}

void auth(Access& access, Call& call) {
  if (call.args.size() > 3) fail_syntax();
  const bool names_user = call.args.size() == 3;
  if (!names_user && access.users().default_user()->needs_no_password()) {
    fail(
        "ERR AUTH <password> called without any password configured for the default user. Are you "
        "sure your configuration is correct?");
  }
  authenticate(access, call, names_user ? call.args[1] : "default", call.args.back());
  call.reply.ok();
}

void greet(const Call& call) {
  ReplyWriter& reply = call.reply;
  reply.map(7);
  reply.bulks("server", "redis", "version", kRedisVersion, "proto");
  reply.integer(static_cast<int>(reply.protocol()));
  reply.bulk("id");
  reply.integer(call.client.id);
  reply.bulks("mode", "standalone", "role", call.settings.replicaof.empty() ? "master" : "replica",
              "modules");
  reply.array(0);
}

void hello(Access& access, Call& call) {
  Options options(call.args, 1);
  Protocol protocol = call.client.reply.protocol();
  if (!options.done()) {
    const int64_t version =
        to_integer(options.next(), "ERR Protocol version is not an integer or out of range");
    if (version != 2 && version != 3) fail("NOPROTO unsupported protocol version");
    protocol = static_cast<Protocol>(version);
  }
  std::optional<std::string_view> user;
  std::string_view password;
  std::optional<std::string_view> name;
  while (!options.done()) {
    if (options.take("AUTH", 2)) {
      user = options.next();
      password = options.next();
    } else if (options.take("SETNAME", 1)) {
      check_client_label(*(name = options.next()));
    } else {
      fail("ERR Syntax error in HELLO option '{}'", excerpt(options.next()));
    }
  }

  if (user) authenticate(access, call, *user, password);
  if (!call.client.authenticated && access.users().requires_authentication()) {
    fail(
        "NOAUTH HELLO must be called with the client already authenticated, otherwise the HELLO "
        "<proto> AUTH <user> <pass> option can be used to authenticate the client and select the "
        "RESP protocol version at the same time");
  }
  if (name) call.client.name = *name;
  call.client.reply.set_protocol(protocol);
  greet(call);
}

void quit(Call& call) {
  call.reply.ok();
  call.client.close_after_reply();
}

void reset(Clients& clients, Call& call) {
  const bool is_skipped = call.client.replies == Client::Replies::Skipping;
  clients.reset(call.client);
  if (!is_skipped) call.client.reply.status("RESET");
}

}  // namespace

void add_connection_commands(CommandTable& table, Clients& clients, Access& access) {
  constexpr CommandFlags kHandshake = kAboutClient | kFast | kNoAuth | kAllowBusy;
  constexpr CommandFlags kWayOut = kHandshake | kNotQueued | kSubscriber;
  // clang-format off
  table.add(Group::Connection, {
    {.name = "ping", .arity = -1, .flags = kFast | kSubscriber, .tips = kOnAllShards,
     .since = "1.0.0", .syntax = "[message]", .summary = "Answers PONG, or the message.",
     .handler = ping},
    {.name = "echo", .arity = 2, .flags = kAnyTime | kFast, .since = "1.0.0", .syntax = "message",
     .summary = "Answers with the message.", .handler = echo},
    {.name = "hello", .arity = -1, .flags = kHandshake, .since = "6.0.0",
     .syntax = "[(protover:integer [AUTH (username password)] [SETNAME clientname])]",
     .summary = "Chooses RESP2 or RESP3, and describes the server.",
     .handler = std::bind_front(hello, std::ref(access))},
    {.name = "auth", .arity = -2, .flags = kHandshake, .since = "1.0.0",
     .syntax = "[username] password", .summary = "Gives the password.",
     .handler = std::bind_front(auth, std::ref(access))},
    {.name = "quit", .arity = -1, .flags = kWayOut, .since = "1.0.0",
     .summary = "Closes the connection once its replies are sent.", .handler = quit},
    {.name = "reset", .arity = 1, .flags = kWayOut, .since = "6.2.0",
     .summary = "Puts the connection back in the state of a new one.",
     .handler = std::bind_front(reset, std::ref(clients))},
  });
  // clang-format on
}

}  // namespace mayfly
