#include "server/commands/families.hpp"
#include "server/dispatch/call.hpp"
#include "storage/types/hyperloglog.hpp"

namespace mayfly {
namespace {

[[noreturn]] void fail_corrupt() {
  fail("INVALIDOBJ Corrupted HLL object detected");
}

// Fails unless the key holds a sketch or is missing.
Key check_sketch(const Key& key) {
  Call::check(key, ValueType::String);
  if (key && !hyperloglog::is_sketch(key.string())) {
    fail("WRONGTYPE Key is not a valid HyperLogLog string value.");
  }
  return key;
}

// Covers every key that the command names.
void include_keys(Call& call, hyperloglog::Union& all) {
  for (const std::string_view name : call.args.subspan(1)) {
    const Key key = check_sketch(call.database.read(name));
    if (key && !all.include(key.string())) fail_corrupt();
  }
}

void pfadd(Call& call) {
  Key key = check_sketch(call.database.modify(call.args[1]));
  const auto has_changed = hyperloglog::add(key, call.args.subspan(2));
  if (!has_changed.has_value()) fail_corrupt();
  if (*has_changed) key.commit("pfadd");
  call.reply.integer(*has_changed);
}

uint64_t count_one(Call& call, std::string_view name) {
  const Key key = check_sketch(call.database.read(name));
  if (!key) return 0;
  if (const auto cached = hyperloglog::cached_count(key.string())) return *cached;

  // Caching a count is no event. But GET shows it, so a replay has to do the same.
  Key stale = call.database.write(name);
  const auto count = hyperloglog::refresh_count(stale);
  if (!count) fail_corrupt();
  call.effect("PFCOUNT", name);
  return *count;
}

void pfcount(Call& call) {
  if (call.args.size() == 2) return call.reply.integer(count_one(call, call.args[1]));
  hyperloglog::Union all;
  include_keys(call, all);
  call.reply.integer(all.count());
}

void pfmerge(Call& call) {
  hyperloglog::Union all;
  include_keys(call, all);
  Key target = call.database.write(call.args[1]);
  all.store_in(target);
  target.commit("pfadd");
  call.reply.ok();
}

}  // namespace

void add_hyperloglog_commands(CommandTable& table) {
  // clang-format off
  table.add(Group::HyperLogLog, {
    {.name = "pfadd", .arity = -2, .flags = kWrite | kDenyOom | kFast,
     .keys = {key_at(1, kRW | kInsert)},
     .members = kAllMembers, .since = "2.8.9", .syntax = "key [element...]",
     .summary = "Shows elements to a HyperLogLog.", .handler = pfadd},
    {.name = "pfcount", .arity = -2, .flags = kReadOnly | kMayWrite, .keys = {key_range(1, -1, kRW | kAccess)},
     .since = "2.8.9", .syntax = "key...",
     .summary = "Estimates how many distinct elements some HyperLogLogs have seen between them.",
     .handler = pfcount},
    {.name = "pfmerge", .arity = -2, .flags = kWrite | kDenyOom,
     .keys = {key_at(1, kRW | kAccess | kInsert), key_range(2, -1, kRO | kAccess)},
     .since = "2.8.9", .syntax = "destkey:key [sourcekey:key...]",
     .summary = "Adds to a HyperLogLog all that others have seen.", .handler = pfmerge},
  });
  // clang-format on
}

}  // namespace mayfly
