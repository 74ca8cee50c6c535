#include <vector>

#include "server/access/key_filter.hpp"
#include "server/commands/families.hpp"
#include "server/commands/scan_request.hpp"
#include "server/dispatch/call.hpp"

namespace mayfly {
namespace {

void keys(Call& call) {
  std::vector<std::string_view> names;
  call.database.for_each([&](const Entry& entry) {
    if (glob_matches(call.args[1], entry.key())) names.push_back(entry.key());
  });
  call.reply.bulk_array(names);
}

void scan(Call& call) {
  const uint64_t cursor = to_cursor(call.args[1]);
  const ScanOptions options(Options(call.args, 2), ScanOptions::Subject::Keys);
  std::optional<KeyFilter> filter;
  if (options.has_deadline) filter.emplace(*call.client.user, call.command, call.args);

  std::vector<std::string_view> names;
  names.reserve(32);
  const uint64_t next = call.database.scan(cursor, options.count, [&](const Entry& entry) {
    if (options.type && !equals_ignoring_case(*options.type, name_of(entry.type()))) return;
    if (filter &&
        (entry.deadline().is_set() != *options.has_deadline || !filter->shows(entry.key())))
      return;
    if (options.matches(entry.key())) names.push_back(entry.key());
  });
  reply_cursor(call.reply, next);
  call.reply.bulk_array(names);
}

void randomkey(Call& call) {
  const auto name = call.database.random_key();
  name ? call.reply.bulk(*name) : call.reply.null();
}

}  // namespace

void add_scan_commands(CommandTable& table) {
  // clang-format off
  table.add(Group::Generic, {
    {.name = "keys", .arity = 2, .flags = kReadOnly, .categories = {Category::Dangerous},
     .tips = "request_policy:all_shards nondeterministic_output_order", .since = "1.0.0",
     .syntax = "pattern:pattern", .summary = "Lists every key that matches a pattern, in one go.",
     .handler = keys},
    {.name = "scan", .arity = -2, .flags = kReadOnly,
     .tips = "nondeterministic_output request_policy:special response_policy:special",
     .since = "2.8.0",
     .syntax = "cursor:integer [MATCH pattern:pattern] [COUNT count:integer] [TYPE type]"
               " [ATTR attribute]",
     .summary = "Lists keys a few at a time. ATTR v or p asks for those with or without a TTL.",
     .handler = scan},
    {.name = "randomkey", .arity = 1, .flags = kReadOnly,
     .tips = "request_policy:all_shards response_policy:special nondeterministic_output",
     .since = "1.0.0", .summary = "Names a key at random.", .handler = randomkey},
  });
  // clang-format on
}

}  // namespace mayfly
