// Scripts hash and compare what they encode, so the text has to be lua-cjson's to the byte. That
// rules out RapidJSON's writer, which escapes other characters and in capitals.
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "protocol/numbers.hpp"
#include "server/scripting/lua/libraries.hpp"

namespace mayfly::lua {
namespace {

constexpr bool needs_escape(unsigned char c) {
  return c < ' ' || c == '"' || c == '\\' || c == '/' || c == 0x7F;
}

class Encoder {
 public:
  Encoder(lua_State* lua, const JsonOptions& options) : lua_(lua), options_(options), json_(lua) {}

  // Encodes the value on top.
  void encode(int depth) {
    switch (lua_type(lua_, -1)) {
      case LUA_TSTRING: return encode_string(to_text(lua_, -1));
      case LUA_TNUMBER: return encode_number(lua_tonumber(lua_, -1));
      case LUA_TBOOLEAN: return json_.append(lua_toboolean(lua_, -1) != 0 ? "true" : "false");
      case LUA_TTABLE: return encode_table(depth + 1);
      case LUA_TNIL:
      case LUA_TLIGHTUSERDATA: return json_.append("null");
      default: refuse(luaL_typename(lua_, -1), "type not supported");
    }
  }

  void push_result() const { json_.push_result(); }

 private:
  [[noreturn]] void refuse(std::string_view type, std::string_view reason) const {
    raise(lua_, "Cannot serialise {}: {}", type, reason);
  }

  void encode_string(std::string_view text) {
    constexpr std::string_view kSpecial = "\"\\/\b\f\n\r\t";
    constexpr std::string_view kLetters = "\"\\/bfnrt";
    json_.append('"');
    while (true) {
      const size_t plain = std::ranges::find_if(text, needs_escape) - text.begin();
      json_.append(text.substr(0, plain));
      if (plain == text.size()) break;
      json_.append('\\');
      if (const size_t special = kSpecial.find(text[plain]); special != std::string_view::npos) {
        json_.append(kLetters[special]);
      } else {
        json_.append(fmt::format("u{:04x}", static_cast<int>(text[plain])));
      }
      text.remove_prefix(plain + 1);
    }
    json_.append('"');
  }

  void encode_number(double number) {
    if (!std::isfinite(number)) {
      if (options_.encode_invalid_numbers == 0) refuse("number", "must not be NaN or Inf");
      if (options_.encode_invalid_numbers > 1) return json_.append("null");
      if (std::isnan(number)) return json_.append("nan");
    }
    if (const int64_t whole = to_whole(number); whole > 0 && static_cast<double>(whole) == number) {
      const IntegerText digits(whole);
      if (std::ssize(std::string_view(digits)) <= options_.number_precision) {
        return json_.append(digits);
      }
    }
    std::array<char, 32> text;
    const auto result = std::to_chars(text.begin(), text.end(), number, std::chars_format::general,
                                      options_.number_precision);
    json_.append({text.data(), result.ptr});
  }

  void encode_table(int depth) {
    if (depth > options_.encode_max_depth || lua_checkstack(lua_, 4) == 0) {
      raise(lua_, "Cannot serialise, excessive nesting ({})", depth);
    }
    if (luaL_getmetafield(lua_, -1, kJsonArrayMark) != 0) {
      const bool is_marked = lua_toboolean(lua_, -1) != 0;
      lua_pop(lua_, 1);
      if (is_marked) return encode_array(static_cast<int>(lua_objlen(lua_, -1)), depth);
    }
    const int length = array_length();
    length > 0 ? encode_array(length, depth) : encode_object(depth);
  }

  // Zero unless all keys are positive integers.
  int array_length() const {
    double highest = 0;
    double count = 0;
    for (lua_pushnil(lua_); lua_next(lua_, -2) != 0; lua_pop(lua_, 1), ++count) {
      const double key = lua_type(lua_, -2) == LUA_TNUMBER ? lua_tonumber(lua_, -2) : 0;
      if (key < 1 || key >= INT32_MAX || key != std::floor(key)) {
        lua_pop(lua_, 2);
        return 0;
      }
      highest = std::max(highest, key);
    }
    if (options_.sparse_ratio > 0 && highest > count * options_.sparse_ratio &&
        highest > options_.sparse_safe) {
      if (options_.sparse_convert == 0) refuse("table", "excessively sparse array");
      return 0;
    }
    return static_cast<int>(highest);
  }

  void encode_array(int length, int depth) {
    json_.append('[');
    for (int i = 0; i < length; ++i, lua_pop(lua_, 1)) {
      if (i > 0) json_.append(',');
      lua_rawgeti(lua_, -1, i + 1);
      encode(depth);
    }
    json_.append(']');
  }

  void encode_object(int depth) {
    json_.append('{');
    bool is_first = true;
    for (lua_pushnil(lua_); lua_next(lua_, -2) != 0; lua_pop(lua_, 1), is_first = false) {
      if (!is_first) json_.append(',');
      if (lua_type(lua_, -2) == LUA_TSTRING) {
        encode_string(to_text(lua_, -2));
      } else if (lua_type(lua_, -2) == LUA_TNUMBER) {
        json_.append('"');
        encode_number(lua_tonumber(lua_, -2));
        json_.append('"');
      } else {
        refuse(luaL_typename(lua_, -2), "table key must be a number or string");
      }
      json_.append(':');
      encode(depth);
    }
    json_.append('}');
  }

  lua_State* lua_;
  const JsonOptions& options_;
  TextBuilder json_;
};

}  // namespace

int encode_json(lua_State* lua) {
  luaL_argcheck(lua, lua_gettop(lua) == 1, 1, "expected 1 argument");
  Encoder encoder(lua, context_of<JsonOptions>(lua));
  encoder.encode(0);
  encoder.push_result();
  return 1;
}

}  // namespace mayfly::lua
