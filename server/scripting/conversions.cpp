#include "server/scripting/conversions.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>

namespace mayfly {
namespace {

constexpr int kMaxReplyDepth = 1000;
constexpr size_t kVerbatimFormatBytes = 3;

int64_t integer_of(std::string_view digits) {
  int64_t value = 0;
  std::from_chars(digits.begin(), digits.end(), value);
  return value;
}

std::string_view push_aggregate(lua_State* lua, char type, int count, std::string_view rest) {
  luaL_checkstack(lua, 5, "reply is nested too deeply");
  const bool is_list = type != '%' && type != '~';
  lua_createtable(lua, is_list ? count : 0, is_list ? 0 : count);
  for (int i = 1; i <= count; ++i) {
    rest = push_reply(lua, rest);
    if (type == '%') rest = push_reply(lua, rest);
    if (type == '~') lua_pushboolean(lua, 1);
    is_list ? lua_rawseti(lua, -2, i) : lua_rawset(lua, -3);
  }
  if (!is_list) lua::wrap_in_table(lua, type == '%' ? "map" : "set");
  return rest;
}

void push_verbatim(lua_State* lua, std::string_view body) {
  lua::push(lua, body.substr(0, kVerbatimFormatBytes));
  lua::wrap_in_table(lua, "format");
  lua::push(lua, body.substr(kVerbatimFormatBytes + 1));
  lua_setfield(lua, -2, "string");
  lua::wrap_in_table(lua, "verbatim_string");
}

void push_line(lua_State* lua, char type, std::string_view line) {
  switch (type) {
    case ':': return lua_pushnumber(lua, static_cast<double>(integer_of(line)));
    case '#': return lua_pushboolean(lua, line == "t" ? 1 : 0);
    case '_': return lua_pushnil(lua);
    case ',':
      lua_pushnumber(lua, std::strtod(line.data(), nullptr));  // It stops at the line's end.
      return lua::wrap_in_table(lua, "double");
    default:
      lua::push(lua, line);
      return lua::wrap_in_table(lua, type == '+' ? "ok" : type == '-' ? "err" : "big_number");
  }
}

class ValueWriter {
 public:
  ValueWriter(lua_State* lua, Protocol script_protocol, ReplyWriter& reply)
      : lua_(lua), script_protocol_(script_protocol), reply_(reply) {}

  bool write(int index, int depth) {
    switch (lua_type(lua_, index)) {
      case LUA_TSTRING: reply_.bulk(lua::to_text(lua_, index)); break;
      case LUA_TNUMBER: reply_.integer(lua::to_whole(lua_tonumber(lua_, index))); break;
      case LUA_TBOOLEAN: write_boolean(lua_toboolean(lua_, index) != 0); break;
      case LUA_TTABLE: {
        if (depth == kMaxReplyDepth || lua_checkstack(lua_, 5) == 0) return false;
        const int top = lua_gettop(lua_);
        if (!write_table(index, depth + 1)) return false;
        lua_settop(lua_, top);
        break;
      }
      default: reply_.null();
    }
    return !reply_.buffer().overflowed();
  }

 private:
  void write_boolean(bool value) {
    if (script_protocol_ == Protocol::Resp2) return value ? reply_.integer(1) : reply_.null();
    if (!reply_.is_resp3()) return reply_.integer(value);
    reply_.buffer().append(value ? "#t\r\n" : "#f\r\n");
  }

  // Leaves the field on the stack if it has that type.
  bool has(int table, std::string_view name, int type) {
    if (lua::push_field(lua_, table, name) == type) return true;
    lua_pop(lua_, 1);
    return false;
  }

  // Walking a short list costs less than looking up each of the fields that it could have.
  bool may_have_fields(int table) {
    for (lua_pushnil(lua_); lua_next(lua_, table) != 0; lua_pop(lua_, 1)) {
      if (lua_type(lua_, -2) != LUA_TNUMBER || lua_tonumber(lua_, -2) > kShortList) {
        lua_pop(lua_, 2);
        return true;
      }
    }
    return false;
  }

  bool write_table(int table, int depth) {
    if (may_have_fields(table)) {
      if (write_tagged_scalar(table)) return true;
      if (has(table, "map", LUA_TTABLE)) return write_members(lua_gettop(lua_), true, depth);
      if (has(table, "set", LUA_TTABLE)) return write_members(lua_gettop(lua_), false, depth);
    }
    // The list ends at its first nil.
    const int item = lua_gettop(lua_) + 1;
    int count = 0;
    for (; lua_rawgeti(lua_, table, count + 1), !lua_isnil(lua_, item); lua_pop(lua_, 1)) ++count;
    lua_pop(lua_, 1);
    reply_.array(count);
    for (int i = 1; i <= count; ++i, lua_pop(lua_, 1)) {
      lua_rawgeti(lua_, table, i);
      if (!write(item, depth)) return false;
    }
    return true;
  }

  bool write_tagged_scalar(int table) {
    if (has(table, "err", LUA_TSTRING)) {
      const std::string_view message = lua_tostring(lua_, -1);
      reply_.error(message.substr(0, message.find_last_not_of("\r\n") + 1));
    } else if (has(table, "ok", LUA_TSTRING)) {
      reply_.status(lua_tostring(lua_, -1));
    } else if (has(table, "double", LUA_TNUMBER)) {
      reply_.decimal(lua_tonumber(lua_, -1));
    } else if (has(table, "big_number", LUA_TSTRING)) {
      write_big_number(std::string(lua::to_text(lua_, -1)));
    } else {
      return has(table, "verbatim_string", LUA_TTABLE) && write_verbatim(lua_gettop(lua_));
    }
    return true;
  }

  void write_big_number(std::string digits) {
    std::ranges::replace(digits, '\r', ' ');
    std::ranges::replace(digits, '\n', ' ');
    reply_.is_resp3() ? reply_.buffer().append(fmt::format("({}\r\n", digits))
                      : reply_.bulk(digits);
  }

  bool write_verbatim(int table) {
    if (!has(table, "format", LUA_TSTRING) || !has(table, "string", LUA_TSTRING)) {
      lua_settop(lua_, table - 1);
      return false;
    }
    const std::string_view text = lua::to_text(lua_, -1);
    if (!reply_.is_resp3()) return reply_.bulk(text), true;
    std::string format = lua_tostring(lua_, -2);
    format.resize(kVerbatimFormatBytes, ' ');
    reply_.buffer().append(
        fmt::format("={}\r\n{}:{}\r\n", format.size() + 1 + text.size(), format, text));
    return true;
  }

  bool write_members(int table, bool with_values, int depth) {
    size_t count = 0;
    for (lua_pushnil(lua_); lua_next(lua_, table) != 0; lua_pop(lua_, 1)) ++count;
    with_values ? reply_.map(count) : reply_.set(count);
    for (lua_pushnil(lua_); lua_next(lua_, table) != 0; lua_pop(lua_, 1)) {
      if (!write(table + 1, depth) || (with_values && !write(table + 2, depth))) return false;
    }
    return true;
  }

  static constexpr int kShortList = 8;

  lua_State* lua_;
  Protocol script_protocol_;
  ReplyWriter& reply_;
};

}  // namespace

ReplyWriter& ScratchReply::start(Protocol protocol) {
  if (writer_.buffer().overflowed()) writer_ = {};
  writer_.buffer().set_limit(kMaxBytes);
  writer_.buffer().consume(writer_.buffer().size());
  writer_.set_protocol(protocol);
  return writer_;
}

std::string_view ScratchReply::finish() {
  OutputBuffer& buffer = writer_.buffer();
  if (buffer.overflowed() || buffer.empty()) return {};
  std::array<std::string_view, 1> piece;
  if (buffer.peek(piece).front().size() == buffer.size()) [[likely]] {
    return piece.front();
  }
  joined_.clear();
  joined_.reserve(buffer.size());
  buffer.drain([this](std::string_view each) { joined_ += each; });
  return joined_;
}

void ScratchReply::trim() {
  if (!joined_.empty()) std::string().swap(joined_);
  if (writer_.buffer().overflowed()) writer_ = {};
}

std::string_view push_reply(lua_State* lua, std::string_view resp) {
  const char type = resp.front();
  const size_t end = std::ranges::find(resp, '\r') - resp.begin();
  const std::string_view line = resp.substr(1, end - 1);
  const std::string_view rest = resp.substr(end + 2);
  const bool is_string = type == '$' || type == '=';
  if (!is_string && type != '*' && type != '%' && type != '~' && type != '>') {
    push_line(lua, type, line);
    return rest;
  }
  const int64_t size = integer_of(line);
  if (size < 0) {
    lua_pushboolean(lua, 0);
    return rest;
  }
  if (!is_string) return push_aggregate(lua, type, static_cast<int>(size), rest);
  type == '$' ? lua::push(lua, rest.substr(0, size)) : push_verbatim(lua, rest.substr(0, size));
  return rest.substr(size + 2);
}

void push_list(lua_State* lua, Arguments words) {
  lua_createtable(lua, static_cast<int>(words.size()), 0);
  int index = 0;
  for (const std::string_view word : words) {
    lua::push(lua, word);
    lua_rawseti(lua, -2, ++index);
  }
}

bool write_value(lua_State* lua, Protocol script_protocol, ReplyWriter& reply) {
  return ValueWriter(lua, script_protocol, reply).write(lua_gettop(lua), 0);
}

}  // namespace mayfly
