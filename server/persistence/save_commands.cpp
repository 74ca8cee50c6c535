#include <functional>

#include "server/commands/arguments.hpp"
#include "server/persistence/persistence.hpp"
#include "server/persistence/persistence_commands.hpp"

namespace mayfly {
namespace {

void require_idle(const Saver& saver) {
  if (saver.is_saving()) fail("ERR Background save already in progress");
}

[[noreturn]] void fail_to_save() {
  fail("ERR The snapshot could not be saved. Check logs.");
}

void save(Saver& saver, Call& call) {
  require_idle(saver);
  if (!saver.save()) fail_to_save();
  call.reply.ok();
}

// A snapshot from the middle of a transaction would show half of it.
void bgsave(Saver& saver, const Snapshots& snapshots, Call& call) {
  Options options(call.args, 1);
  const bool may_wait = options.take("SCHEDULE");
  options.expect_done();
  require_idle(saver);
  if (!call.may_block || (may_wait && snapshots.has_child())) {
    saver.schedule();
    return call.reply.status("Background saving scheduled");
  }
  if (snapshots.has_child()) {
    fail(
        "ERR Another child process is active (AOF?): can't BGSAVE right now. Use BGSAVE SCHEDULE "
        "in order to schedule a BGSAVE whenever possible.");
  }
  if (!saver.save_in_background()) fail_to_save();
  call.reply.status("Background saving started");
}

void bgrewriteaof(AppendLog& log, const Snapshots& snapshots, Call& call) {
  if (log.is_rewriting()) fail("ERR Background append only file rewriting already in progress");
  log.request_rewrite();
  const bool has_to_wait = snapshots.has_child() || !call.may_block;
  if (!has_to_wait) log.maintain();
  if (!has_to_wait && !log.is_rewriting()) {
    fail(
        "ERR Can't execute an AOF background rewriting. Please check the server logs for more "
        "information.");
  }
  call.reply.status(has_to_wait ? "Background append only file rewriting scheduled"
                                : "Background append only file rewriting started");
}

void lastsave(const Saver& saver, Call& call) {
  call.reply.integer(saver.last_save_time().time_since_epoch() / std::chrono::seconds(1));
}

}  // namespace

void add_save_commands(CommandTable& table, Persistence& persistence, const Snapshots& snapshots) {
  constexpr CommandFlags kStores = kAdmin | kNoScript | kNoAsyncLoading;
  const auto saver = std::ref(persistence.saver);
  // clang-format off
  table.add(Group::Server, {
    {.name = "save", .arity = 1, .flags = kStores | kNoMulti, .since = "1.0.0",
     .summary = "Writes a snapshot, while all clients wait.",
     .handler = std::bind_front(save, saver)},
    {.name = "bgsave", .arity = -1, .flags = kStores, .since = "1.0.0", .syntax = "[SCHEDULE]",
     .summary = "Writes a snapshot in the background.",
     .handler = std::bind_front(bgsave, saver, std::cref(snapshots))},
    {.name = "bgrewriteaof", .arity = 1, .flags = kStores, .since = "1.0.0",
     .summary = "Replaces the log with a short one, in the background.",
     .handler = std::bind_front(bgrewriteaof, std::ref(persistence.log), std::cref(snapshots))},
    {.name = "lastsave", .arity = 1, .flags = kAnyTime | kFast,
     .categories = {Category::Admin, Category::Dangerous}, .tips = kVaryingOutput, .since = "1.0.0",
     .summary = "Gives the Unix time of the last snapshot.",
     .handler = std::bind_front(lastsave, saver)},
  });
  // clang-format on
}

}  // namespace mayfly
