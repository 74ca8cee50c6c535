#include <functional>

#include <spdlog/spdlog.h>

#include "server/admin/families.hpp"
#include "server/commands/arguments.hpp"
#include "server/dispatch/call.hpp"
#include "server/shutdown.hpp"

namespace mayfly {
namespace {

void time(const Clock& clock, Call& call) {
  const int64_t microseconds = clock.precise_wall().time_since_epoch().count();
  call.reply.array(2);
  call.reply.bulks(IntegerText(microseconds / 1'000'000), IntegerText(microseconds % 1'000'000));
}

// On success there is no reply: the client sees its connection close.
void shutdown(const ProcessParts& parts, Call& call) {
  bool saves = false;
  bool skips_save = false;
  bool forced = false;
  bool aborts = false;
  bool waits = true;
  for (Options options(call.args, 1); !options.done();) {
    if (options.take("SAVE")) {
      saves = true;
    } else if (options.take("NOSAVE")) {
      skips_save = true;
    } else if (options.take("FORCE")) {
      forced = true;
    } else if (options.take("ABORT")) {
      aborts = true;
    } else if (options.take("NOW")) {
      waits = false;
    } else {
      fail_syntax();
    }
  }
  if ((saves && skips_save) || (aborts && call.args.size() > 2)) fail_syntax();
  if (aborts) fail("ERR No shutdown in progress.");
  if (parts.dispatcher.is_busy() && !parts.snapshots.loading() && !skips_save) {
    fail("{}", parts.dispatcher.busy_error());
  }

  spdlog::warn("Client {} asked for a shutdown", call.client.peer.address);
  if (!parts.shutdown.attempt(
          {saves || skips_save ? std::optional(saves) : std::nullopt, forced, waits})) {
    fail("ERR Errors trying to SHUTDOWN. Check logs.");
  }
  call.client.close_after_reply();
}

void reload(const ProcessParts& parts, const Call& call) {
  if (!call.may_block || parts.dispatcher.is_busy()) {
    fail("ERR DEBUG RELOAD cannot run within a transaction or a load");
  }
  try {
    parts.persistence.reload();
  } catch (const std::runtime_error& error) {
    fail("ERR Error trying to reload the RDB dump: {}", error.what());
  }
}

void debug(const ProcessParts& parts, Call& call) {
  const Permission permission = call.settings.enable_debug_command;
  if (permission == Permission::No ||
      (permission == Permission::Local && !call.client.peer.is_local)) {
    fail(
        "ERR DEBUG command not allowed. If the enable-debug-command option is set to \"local\", "
        "you can run it from a local connection, otherwise you need to set this option in the "
        "configuration file, and then restart the server.");
  }

  Options options(call.args, 1);
  if (call.args.size() == 2 && options.take("HELP")) {
    constexpr std::string_view kLines[] = {
        "DEBUG has these subcommands:",
        "RELOAD",
        "    Saves a snapshot, and loads it.",
        "SLEEP seconds",
        "    Stops the whole server for a while.",
        "SET-ACTIVE-EXPIRE <0 | 1>",
        "    Switches the sampled cycle and the sweep off or on."};
    call.reply.array(std::size(kLines));
    for (const std::string_view line : kLines) call.reply.status(line);
    return;
  }
  if (call.args.size() == 3 && options.take("SLEEP")) {
    constexpr long double kMaxSeconds = 365 * 24 * 3600;
    const std::chrono::duration<long double> pause(
        std::clamp(to_long_double(options.next()), 0.0L, kMaxSeconds));
    parts.clock.sleep(std::chrono::round<Duration>(pause));
  } else if (call.args.size() == 3 && options.take("SET-ACTIVE-EXPIRE")) {
    parts.cron.set_active_expiry(to_integer(options.next()) != 0);
  } else if (call.args.size() == 2 && options.take("RELOAD")) {
    reload(parts, call);
  } else {
    fail_subcommand(call.args[0], call.args[1]);
  }
  call.reply.ok();
}

}  // namespace

void add_process_commands(CommandTable& table, const ProcessParts& parts) {
  // clang-format off
  table.add(Group::Server, {
    {.name = "time", .arity = 1, .flags = kAnyTime | kFast, .tips = kVaryingOutput,
     .since = "2.6.0", .summary = "Gives the Unix time in seconds and microseconds.",
     .handler = std::bind_front(time, std::cref(parts.clock))},
    {.name = "shutdown", .arity = -1, .flags = kOperator | kNoMulti | kAllowBusy, .since = "1.0.0",
     .syntax = "[<NOSAVE | SAVE>] [NOW] [FORCE] [ABORT]", .summary = "Stops the server.",
     .handler = std::bind_front(shutdown, parts)},
    {.name = "debug", .arity = -2, .flags = kOperator, .since = "1.0.0",
     .summary = "Offers RELOAD, SLEEP and SET-ACTIVE-EXPIRE, if `enable-debug-command` allows.",
     .handler = std::bind_front(debug, parts)},
  });
  // clang-format on
}

}  // namespace mayfly
