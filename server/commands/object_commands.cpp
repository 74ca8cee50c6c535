#include "server/commands/families.hpp"
#include "server/dispatch/call.hpp"
#include "server/dispatch/usage.hpp"

namespace mayfly {
namespace {

// In Redis's words, for the tools that know them.
std::string_view encoding_of(const Entry& entry) {
  constexpr size_t kMaxEmbeddedBytes = 44;
  if (entry.is_boxed()) return entry.box().encoding();
  if (entry.type() != ValueType::String) return "listpack";
  if (parse_integer(entry.value())) return "int";
  return entry.value().size() <= kMaxEmbeddedBytes ? "embstr" : "raw";
}

void encoding(Call& call, const Entry& entry) {
  call.reply.bulk(encoding_of(entry));
}

constexpr std::string_view kPolicyChangeNote =
    "Please note that when switching between policies at runtime LRU and LFU data will take some "
    "time to adjust.";

void idletime(Call& call, const Entry& entry) {
  const Stamps& stamps = call.gate().stamps;
  if (stamps.counts_uses()) {
    fail("ERR An LFU maxmemory policy is selected, idle time not tracked. {}", kPolicyChangeNote);
  }
  call.reply.integer(stamps.idle_time(entry).count());
}

void refcount(Call& call, const Entry& /*entry*/) {
  call.reply.integer(1);  // Keys never share a value.
}

void freq(Call& call, const Entry& entry) {
  const Stamps& stamps = call.gate().stamps;
  if (!stamps.counts_uses()) {
    fail("ERR An LFU maxmemory policy is not selected, access frequency not tracked. {}",
         kPolicyChangeNote);
  }
  call.reply.integer(stamps.frequency(entry));
}

template <void Describe(Call&, const Entry&)>
void object(Call& call) {
  const Key key = call.database.inspect(call.args[2]);
  key ? Describe(call, key.entry()) : call.reply.null();
}

}  // namespace

void add_object_commands(CommandTable& table) {
  constexpr CommandFlags kInspects = kReadOnly | kBrief;
  constexpr KeySpec kSubject = key_at(2, kRO);
  // clang-format off
  table.add(Group::Generic, {
    {.name = "object", .arity = -2, .since = "2.2.3", .summary = "Looks at how a key is kept."},
    {.name = "object|encoding", .arity = 3, .flags = kInspects, .keys = {kSubject},
     .tips = kVaryingOutput, .since = "2.2.3", .syntax = "key",
     .summary = "Names the form in which a value is stored.", .handler = object<encoding>},
    {.name = "object|idletime", .arity = 3, .flags = kInspects, .keys = {kSubject},
     .tips = kVaryingOutput, .since = "2.2.3", .syntax = "key",
     .summary = "Tells how many seconds ago a key was last used.", .handler = object<idletime>},
    {.name = "object|refcount", .arity = 3, .flags = kInspects, .keys = {kSubject},
     .tips = kVaryingOutput, .since = "2.2.3", .syntax = "key",
     .summary = "Counts the keys that share a value.", .handler = object<refcount>},
    {.name = "object|freq", .arity = 3, .flags = kInspects, .keys = {kSubject},
     .tips = kVaryingOutput, .since = "4.0.0", .syntax = "key",
     .summary = "Tells how often a key is used, under an LFU eviction policy.",
     .handler = object<freq>},
    help_row("object|help", "6.2.0"),
  });
  // clang-format on
}

}  // namespace mayfly
