#include <algorithm>
#include <array>

#include "server/commands/bitmaps/bit_offset.hpp"
#include "server/commands/bitmaps/bits.hpp"
#include "server/commands/families.hpp"
#include "server/commands/scratch.hpp"
#include "storage/arena.hpp"
#include "storage/draft.hpp"

namespace mayfly {
namespace {

char mask_of_bit(uint64_t offset) {
  return static_cast<char>(0x80 >> offset % 8);
}

bool bit_at(std::string_view bytes, uint64_t offset) {
  return offset / 8 < bytes.size() && (bytes[offset / 8] & mask_of_bit(offset)) != 0;
}

void getbit(Call& call) {
  const uint64_t offset = to_bit_offset(call, call.args[2]);
  call.reply.integer(bit_at(call.read(call.args[1], ValueType::String).string(), offset));
}

void setbit(Call& call) {
  const uint64_t offset = to_bit_offset(call, call.args[2]);
  const bool bit = call.args[3] == "1";
  if (!bit && call.args[3] != "0") fail("ERR bit is not an integer or out of range");

  Key key = call.modify(call.args[1], ValueType::String);
  const size_t index = offset / 8;
  const bool old_bit = bit_at(key.string(), offset);
  if (bit != old_bit || index >= key.string().size()) {
    char& byte = key.edit_string(index + 1)[index];
    if (bit != old_bit) byte = static_cast<char>(byte ^ mask_of_bit(offset));
    key.commit("setbit");
  }
  call.reply.integer(old_bit);
}

// A range as clients give it: with both ends included, and negative ones counted from the back.
struct Interval {
  int64_t first = 0;
  int64_t last = -1;
  int64_t unit_bits = 8;

  void set_unit(std::string_view word) { unit_bits = to_choice(word, "BIT", "BYTE") ? 1 : 8; }

  std::optional<BitRange> within(std::string_view bytes) const {
    const int64_t size = std::ssize(bytes) * (unit_bits == 1 ? 8 : 1);
    const auto from_front = [&](int64_t index) {
      return index < 0 ? std::max<int64_t>(index + size, 0) : index;
    };
    const int64_t begin = from_front(first);
    const int64_t end = std::min(from_front(last), size - 1) + 1;
    if (begin >= end) return std::nullopt;
    return BitRange{static_cast<uint64_t>(begin * unit_bits),
                    static_cast<uint64_t>(end * unit_bits)};
  }
};

void bitcount(Call& call) {
  const size_t count = call.args.size();
  if (count == 3 || count > 5) fail_syntax();
  Interval interval;
  if (count > 3) interval = {to_integer(call.args[2]), to_integer(call.args[3])};
  if (count > 4) interval.set_unit(call.args[4]);

  const std::string_view bytes = call.read(call.args[1], ValueType::String).string();
  const bool is_reversed = interval.first < 0 && interval.first > interval.last;
  const auto range = interval.within(bytes);
  call.reply.integer(range && !is_reversed ? count_ones(bytes, *range) : 0);
}

void bitpos(Call& call) {
  const int64_t bit = to_integer(call.args[2]);
  if (bit != 0 && bit != 1) fail("ERR The bit argument must be 1 or 0.");
  const size_t count = call.args.size();
  if (count > 6) fail_syntax();
  const bool has_end = count > 4;
  Interval interval;
  if (count > 3) interval.first = to_integer(call.args[3]);
  if (count > 5) interval.set_unit(call.args[5]);
  if (has_end) interval.last = to_integer(call.args[4]);

  // Unless the client sets an end, zeros follow the string.
  const Key key = call.read(call.args[1], ValueType::String);
  if (!key) return call.reply.integer(bit == 0 ? 0 : -1);
  const auto range = interval.within(key.string());
  if (!range) return call.reply.integer(-1);
  auto position = find_bit(key.string(), *range, bit == 1);
  if (!position && bit == 0 && !has_end) position = range->end;
  position ? call.reply.integer(*position) : call.reply.integer(-1);
}

BitOperation to_operation(std::string_view word, size_t source_count) {
  struct Named {
    std::string_view name;
    BitOperation operation;
    bool needs_others = false;
  };
  static constexpr std::array<Named, 8> kOperations{{
      {"AND", BitOperation::All},
      {"OR", BitOperation::Any},
      {"XOR", BitOperation::Odd},
      {"ONE", BitOperation::ExactlyOne},
      {"NOT", BitOperation::NotFirst},
      {"DIFF", BitOperation::FirstOnly, true},
      {"DIFF1", BitOperation::OthersOnly, true},
      {"ANDOR", BitOperation::FirstAndOthers, true},
  }};
  for (const auto& [name, operation, needs_others] : kOperations) {
    if (!is_keyword(word, name)) continue;
    if (operation == BitOperation::NotFirst && source_count > 1) {
      fail("ERR BITOP NOT must be called with a single source key.");
    }
    if (needs_others && source_count < 2) {
      fail("ERR BITOP {} must be called with at least two source keys.", name);
    }
    return operation;
  }
  fail_syntax();
}

void bitop(Call& call) {
  const Arguments names = call.args.subspan(3);
  const BitOperation operation = to_operation(call.args[1], names.size());
  Scratch scratch;
  auto sources = scratch.list<std::string_view>(16);
  size_t size = 0;
  for (const std::string_view name : names) {
    sources.push_back(call.read(name, ValueType::String).string());
    size = std::max(size, sources.back().size());
  }

  // The target may be a source too, so the result is built elsewhere.
  Key target = call.database.write(call.args[2]);
  std::array<char, 4096> short_result;
  if (size == 0) {
    if (target) target.erase();
  } else if (size <= short_result.size()) {
    combine_bits(operation, sources, {short_result.data(), size});
    target.set_string({short_result.data(), size}, Deadline::never(), "set");
  } else {
    auto result = std::make_unique<BigString>(target.arena().slabs, "", size);
    combine_bits(operation, sources, {result->edit(size), size});
    Draft draft(call.keyspace);
    draft.key().set_box(ValueType::String, std::move(result));
    draft.store_as(target, "set");
  }
  call.reply.integer(size);
}

}  // namespace

void add_bitmap_commands(CommandTable& table) {
  constexpr KeySpec kRead = key_at(1, kRO | kAccess);
  // clang-format off
  table.add(Group::Bitmap, {
    {.name = "getbit", .arity = 3, .flags = kReadOnly | kFast, .keys = {kRead}, .since = "2.2.0",
     .syntax = "key offset:integer", .summary = "Gives one bit of a string.", .handler = getbit},
    {.name = "setbit", .arity = 4, .flags = kWrite | kDenyOom | kBrief,
     .keys = {key_at(1, kRW | kAccess | kUpdate)}, .since = "2.2.0",
     .syntax = "key offset:integer value:integer",
     .summary = "Changes one bit of a string, and gives what it was.", .handler = setbit},
    {.name = "bitcount", .arity = -2, .flags = kReadOnly, .keys = {kRead}, .since = "2.6.0",
     .syntax = "key [(start:integer end:integer [<BYTE | BIT>])]",
     .summary = "Counts the ones in a string or a part of it.", .handler = bitcount},
    {.name = "bitpos", .arity = -3, .flags = kReadOnly, .keys = {kRead}, .since = "2.8.7",
     .syntax = "key bit:integer [(start:integer [(end:integer [<BYTE | BIT>])])]",
     .summary = "Finds the first one or zero in a string or a part of it.", .handler = bitpos},
    {.name = "bitop", .arity = -4, .flags = kWrite | kDenyOom,
     .keys = {key_at(2, kOW | kUpdate), key_range(3, -1, kRO | kAccess)}, .since = "2.6.0",
     .syntax = "<AND | OR | XOR | NOT | DIFF | DIFF1 | ANDOR | ONE> destkey:key key...",
     .summary = "Combines strings bit by bit, and stores the result.", .handler = bitop},
  });
  // clang-format on
}

}  // namespace mayfly
