#include <algorithm>

#include "server/commands/bitmaps/bit_offset.hpp"
#include "server/commands/bitmaps/bits.hpp"
#include "server/commands/families.hpp"
#include "server/commands/scratch.hpp"

namespace mayfly {
namespace {

enum class Action : uint8_t { Get, Set, Increment };
enum class Overflow : uint8_t { Wrap, Saturate, Fail };

// Holds any sum of a field and an operand.
using Wide = __int128_t;

struct Operation {
  BitField field;
  bool is_signed;
  Action action;
  Overflow overflow;
  int64_t operand;

  // The number that the low bits of `bits` stand for.
  int64_t value_of(uint64_t bits) const {
    const unsigned unused = 64 - field.width;
    bits <<= unused;
    return is_signed ? static_cast<int64_t>(bits) >> unused : static_cast<int64_t>(bits >> unused);
  }

  // What a write makes of the field, unless it is refused.
  std::optional<int64_t> applied_to(int64_t old_value) const {
    // As in Redis, a negative value for an unsigned field is too large rather than too small.
    const Wide assigned = is_signed ? Wide{operand} : Wide{static_cast<uint64_t>(operand)};
    const Wide exact = action == Action::Set ? assigned : Wide{old_value} + operand;
    const int64_t wrapped = value_of(static_cast<uint64_t>(exact));
    if (wrapped == exact || overflow == Overflow::Wrap) return wrapped;
    if (overflow == Overflow::Fail) return std::nullopt;
    const int64_t highest = INT64_MAX >> (is_signed ? 64 - field.width : 63 - field.width);
    if (exact > highest) return highest;
    return is_signed ? -highest - 1 : 0;
  }
};

Overflow to_overflow(std::string_view word) {
  if (is_keyword(word, "WRAP")) return Overflow::Wrap;
  if (is_keyword(word, "SAT")) return Overflow::Saturate;
  if (is_keyword(word, "FAIL")) return Overflow::Fail;
  fail("ERR Invalid OVERFLOW type specified");
}

Action take_action(Options& options) {
  if (options.take("GET", 2)) return Action::Get;
  if (options.take("SET", 3)) return Action::Set;
  if (options.take("INCRBY", 3)) return Action::Increment;
  fail_syntax();
}

Operation take_operation(const Call& call, Options& options, Overflow overflow) {
  const Action action = take_action(options);
  const std::string_view type = options.next();
  const bool is_signed = type.starts_with('i');
  const bool has_letter = is_signed || type.starts_with('u');
  const int64_t width = has_letter ? parse_integer(type.substr(1)).value_or(0) : 0;
  if (width < 1 || width > (is_signed ? 64 : 63)) {
    fail(
        "ERR Invalid bitfield type. Use something like i16 u8. "
        "Note that u64 is not supported but i64 is.");
  }
  const std::string_view place = options.next();
  const uint64_t offset = place.starts_with('#') ? to_bit_offset(call, place.substr(1), width)
                                                 : to_bit_offset(call, place);
  const int64_t operand = action == Action::Get ? 0 : to_integer(options.next());
  return {{offset, static_cast<unsigned>(width)}, is_signed, action, overflow, operand};
}

void read_fields(Call& call, std::span<const Operation> operations) {
  const std::string_view bytes = call.read(call.args[1], ValueType::String).string();
  call.reply.array(operations.size());
  for (const Operation& get : operations) call.reply.integer(get.value_of(get.field.read(bytes)));
}

// The string grows to `min_size` even if every write is refused.
void edit_fields(Call& call, std::span<const Operation> operations, size_t min_size) {
  Key key = call.modify(call.args[1], ValueType::String);
  const bool grows = key.string().size() < min_size;
  bool has_changed = false;
  const std::span<char> bytes = key.edit_string(min_size);
  call.reply.array(operations.size());
  for (const Operation& operation : operations) {
    const int64_t before = operation.value_of(operation.field.read({bytes.data(), bytes.size()}));
    if (operation.action == Action::Get) {
      call.reply.integer(before);
    } else if (const auto after = operation.applied_to(before)) {
      operation.field.write(bytes, *after);
      has_changed |= grows || *after != before;
      call.reply.integer(operation.action == Action::Set ? before : *after);
    } else {
      call.reply.null();
    }
  }
  if (has_changed || grows) key.commit(has_changed ? "setbit" : kUnannounced);
}

void bitfield(Call& call) {
  Scratch scratch;
  auto operations = scratch.list<Operation>(16);
  Overflow overflow = Overflow::Wrap;
  size_t written_size = 0;
  for (Options options(call.args, 2); !options.done();) {
    if (options.take("OVERFLOW", 1)) {
      overflow = to_overflow(options.next());
      continue;
    }
    const Operation& added = operations.emplace_back(take_operation(call, options, overflow));
    if (added.action != Action::Get) written_size = std::max(written_size, added.field.end_byte());
  }
  if (written_size == 0) return read_fields(call, operations);
  if (call.command.has(kReadOnly)) fail("ERR BITFIELD_RO only supports the GET subcommand");
  edit_fields(call, operations, written_size);
}

KeyFlags bitfield_key_flags(Arguments arguments) {
  for (Options options(arguments, 2); !options.done(); options.next()) {
    if (options.take("GET", 2)) {
      options.next();
    } else if (!options.take("OVERFLOW", 1)) {
      return kRW | kAccess | kUpdate;
    }
  }
  return kRO | kAccess;
}

}  // namespace

void add_bitfield_commands(CommandTable& table) {
  // clang-format off
  table.add(Group::Bitmap, {
    {.name = "bitfield", .arity = -2, .flags = kWrite | kDenyOom | kBrief,
     .keys = {key_at(1, kRW | kAccess | kUpdate, bitfield_key_flags)}, .since = "3.2.0",
     .syntax = "key [<GET (encoding offset:integer) | ([OVERFLOW <WRAP | SAT | FAIL>]"
               " <SET (encoding offset:integer value:integer)"
               " | INCRBY (encoding offset:integer increment:integer)>)>...]",
     .summary = "Reads, sets and adds to integers of any width within a string.",
     .handler = bitfield},
    {.name = "bitfield_ro", .arity = -2, .flags = kReadOnly | kFast,
     .keys = {key_at(1, kRO | kAccess)}, .since = "6.0.0",
     .syntax = "key [GET (encoding offset:integer)]...",
     .summary = "Reads integers of any width within a string.", .handler = bitfield},
  });
  // clang-format on
}

}  // namespace mayfly
