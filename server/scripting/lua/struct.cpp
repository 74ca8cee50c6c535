// The interface of the struct library: values to and from binary records, by a format string.
//
//   > <      big or little endian         b h l i[n]   signed integers; capitals are unsigned
//   ![n]     align to at most n bytes     T            size_t
//   x        a zero byte                  f d          float and double
//   c[n]     n bytes                      s            bytes up to a zero
//
// c0 packs a whole string, and unpacks as many bytes as the value before it says.
#include <algorithm>
#include <array>
#include <bit>

#include "protocol/ascii.hpp"
#include "server/scripting/lua/libraries.hpp"

namespace mayfly::lua {
namespace {

constexpr size_t kMaxIntegerBytes = 32;

struct Field {
  char code = 0;
  size_t size = 0;
  size_t padding = 0;  // Before it.
  bool is_big_endian = false;

  bool is_text() const { return code == 'c' || code == 's'; }

  // Where the byte of the given significance lies.
  size_t place_of(size_t byte) const { return is_big_endian ? size - 1 - byte : byte; }
};

// A cursor over the format, which is the first argument.
class Format {
 public:
  explicit Format(lua_State* lua) : lua_(lua), rest_(luaL_checkstring(lua, 1)) {}

  // Reads the field that would start at `offset`. False at the end.
  bool next(size_t offset) {
    while (*rest_ != '\0') {
      field_.code = *rest_++;
      if (take_directive(field_.code)) continue;
      field_.size = take_size(field_.code);
      const size_t unit = field_.is_text() ? 1 : std::min(field_.size, alignment_);
      field_.padding = unit <= 1 ? 0 : (unit - (offset & (unit - 1))) & (unit - 1);
      return true;
    }
    return false;
  }

  const Field& field() const { return field_; }

 private:
  bool take_directive(char code) {
    if (code == '<' || code == '>') {
      field_.is_big_endian = code == '>';
    } else if (code == '!') {
      alignment_ = take_number(8);
      if (!std::has_single_bit(alignment_)) {
        raise(lua_, "alignment {} is not a power of 2", alignment_);
      }
    } else {
      return code == ' ';
    }
    return true;
  }

  size_t take_size(char code) {
    const auto is_among = [&](std::string_view codes) { return codes.contains(code); };
    if (is_among("bBx")) return 1;
    if (is_among("hH")) return 2;
    if (is_among("lLTd")) return 8;
    if (code == 'f') return 4;
    if (code == 's') return 0;
    if (code == 'c') return take_number(1);
    if (!is_among("iI")) {
      luaL_argerror(lua_, 1, lua_pushfstring(lua_, "invalid format option '%c'", code));
    }
    const size_t size = take_number(4);
    if (size > kMaxIntegerBytes) {
      raise(lua_, "integral size {} is larger than limit of {}", size, kMaxIntegerBytes);
    }
    return size;
  }

  size_t take_number(size_t otherwise) {
    if (!is_digit(*rest_)) return otherwise;
    size_t number = 0;
    while (is_digit(*rest_)) {
      number = number * 10 + (*rest_++ - '0');
      if (number > INT32_MAX) raise(lua_, "integral size overflow");
    }
    return number;
  }

  lua_State* lua_;
  const char* rest_;
  size_t alignment_ = 1;
  Field field_{.is_big_endian = std::endian::native == std::endian::big};
};

void pack_number(const Field& field, double number, TextBuilder& record) {
  uint64_t bits = number >= 0x1p63 && number < 0x1p64 ? static_cast<uint64_t>(number)
                                                      : static_cast<uint64_t>(to_whole(number));
  if (field.code == 'f') bits = std::bit_cast<uint32_t>(static_cast<float>(number));
  if (field.code == 'd') bits = std::bit_cast<uint64_t>(number);
  std::array<char, kMaxIntegerBytes> bytes{};
  for (size_t i = 0; i < field.size; ++i, bits >>= 8) {
    bytes[field.place_of(i)] = static_cast<char>(bits);
  }
  record.write(bytes.data(), field.size);
}

double unpack_number(const Field& field, std::string_view bytes) {
  uint64_t bits = 0;
  for (size_t i = field.size; i-- > 0;) {
    bits = bits << 8 | static_cast<uint8_t>(bytes[field.place_of(i)]);
  }
  if (field.code == 'f') return std::bit_cast<float>(static_cast<uint32_t>(bits));
  if (field.code == 'd') return std::bit_cast<double>(bits);
  if (field.code == to_upper(field.code)) return static_cast<double>(bits);
  const size_t spare_bits = field.size > 0 && field.size < 8 ? 64 - 8 * field.size : 0;
  return static_cast<double>(static_cast<int64_t>(bits << spare_bits) >> spare_bits);
}

int struct_pack(lua_State* lua) {
  TextBuilder record(lua);
  int argument = 2;
  for (Format format(lua); format.next(record.size());) {
    const Field& field = format.field();
    for (size_t i = 0; i < field.padding; ++i) record.append('\0');
    if (field.is_text()) {
      const std::string_view text = check_text(lua, argument++);
      luaL_argcheck(lua, text.size() >= field.size, argument, "string too short");
      record.append(field.size == 0 ? text : text.substr(0, field.size));
    } else if (field.code != 'x') {
      pack_number(field, luaL_checknumber(lua, argument++), record);
    }
    if (field.code == 's' || field.code == 'x') record.append('\0');
  }
  record.push_result();
  return 1;
}

// Pops the value before a c0.
size_t take_announced_size(lua_State* lua, bool has_values) {
  if (!has_values || lua_isnumber(lua, -1) == 0) raise(lua, "format 'c0' needs a previous size");
  const auto size = static_cast<size_t>(to_whole(lua_tonumber(lua, -1)));
  lua_pop(lua, 1);
  return size;
}

int struct_unpack(lua_State* lua) {
  Format format(lua);
  const std::string_view record = check_text(lua, 2);
  size_t offset = luaL_optinteger(lua, 3, 1);
  luaL_argcheck(lua, offset-- != 0, 3, "offset must be 1 or greater");
  const int base = lua_gettop(lua);
  while (format.next(offset)) {
    const Field& field = format.field();
    offset += field.padding;
    size_t size = field.size;
    if (field.code == 'c' && size == 0) size = take_announced_size(lua, lua_gettop(lua) > base);
    luaL_argcheck(lua, size <= record.size() && offset <= record.size() - size, 2,
                  "data string too short");
    luaL_checkstack(lua, 2, "too many results");
    const std::string_view rest = record.substr(offset);
    if (field.code == 's') {
      size = rest.find('\0');
      if (size == std::string_view::npos) raise(lua, "unfinished string in data");
      ++offset;
    }
    if (field.is_text()) {
      push(lua, rest.substr(0, size));
    } else if (field.code != 'x') {
      lua_pushnumber(lua, unpack_number(field, rest));
    }
    offset += size;
  }
  lua_pushinteger(lua, static_cast<lua_Integer>(offset + 1));
  return lua_gettop(lua) - base;
}

int measure(lua_State* lua) {
  size_t size = 0;
  for (Format format(lua); format.next(size);) {
    const Field& field = format.field();
    luaL_argcheck(lua, field.code != 's', 1, "option 's' has no fixed size");
    luaL_argcheck(lua, field.code != 'c' || field.size > 0, 1, "option 'c0' has no fixed size");
    size += field.padding + field.size;
  }
  lua_pushinteger(lua, static_cast<lua_Integer>(size));
  return 1;
}

}  // namespace

void push_struct(lua_State* lua) {
  lua_newtable(lua);
  add_functions(lua, {{"pack", struct_pack}, {"unpack", struct_unpack}, {"size", measure}});
}

}  // namespace mayfly::lua
