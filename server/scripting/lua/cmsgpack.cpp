// The interface of lua-cmsgpack, over msgpack-c. Its event parser builds no tree of its own, so a
// length that the input merely announces allocates nothing.
#include <algorithm>
#include <cmath>
#include <cstdint>

#define MSGPACK_NO_BOOST
#include <msgpack/null_visitor.hpp>
#include <msgpack/pack.hpp>
#include <msgpack/unpack.hpp>

#include "server/scripting/lua/libraries.hpp"

namespace mayfly::lua {
namespace {

// Deeper tables are packed as nil, which also ends cycles.
constexpr int kMaxPackedDepth = 16;

// msgpack-c would convert this one float to a uint64_t that cannot hold it, which is undefined.
constexpr std::string_view kPackedTwoToThe64{"\xca\x5f\x80\0\0", 5};

class Packer {
 public:
  explicit Packer(lua_State* lua) : lua_(lua), bytes_(lua) {}

  void pack(int index, int depth) {
    const int type = lua_type(lua_, index);
    if (type == LUA_TSTRING) {
      const std::string_view text = to_text(lua_, index);
      packer_.pack_str(static_cast<uint32_t>(text.size()));
      bytes_.append(text);
    } else if (type == LUA_TNUMBER) {
      pack_number(lua_tonumber(lua_, index));
    } else if (type == LUA_TBOOLEAN) {
      lua_toboolean(lua_, index) != 0 ? packer_.pack_true() : packer_.pack_false();
    } else if (type == LUA_TTABLE && depth < kMaxPackedDepth) {
      pack_table(index, depth + 1);
    } else {
      packer_.pack_nil();
    }
  }

  void push_result() const { bytes_.push_result(); }

 private:
  void pack_number(double number) {
    if (const int64_t whole = to_whole(number); static_cast<double>(whole) == number) {
      packer_.pack_int64(whole);
    } else if (number == 0x1p64) {
      bytes_.append(kPackedTwoToThe64);
    } else if (static_cast<float>(number) == number) {
      packer_.pack_float(static_cast<float>(number));
    } else {
      packer_.pack_double(number);
    }
  }

  // A table is an array if its keys are exactly 1 to n.
  void pack_table(int table, int depth) {
    luaL_checkstack(lua_, 3, "too many values to pack");
    const int top = lua_gettop(lua_);
    int count = 0;
    double highest = 0;
    for (lua_pushnil(lua_); lua_next(lua_, table) != 0; lua_pop(lua_, 1), ++count) {
      const double key = lua_type(lua_, -2) == LUA_TNUMBER ? lua_tonumber(lua_, -2) : 0;
      highest = key >= 1 && key == std::floor(key) ? std::max(highest, key) : HUGE_VAL;
    }
    if (highest == count) {
      packer_.pack_array(count);
      for (int i = 1; i <= count; ++i, lua_pop(lua_, 1)) {
        lua_rawgeti(lua_, table, i);
        pack(top + 1, depth);
      }
      return;
    }
    packer_.pack_map(count);
    for (lua_pushnil(lua_); lua_next(lua_, table) != 0; lua_pop(lua_, 1)) {
      pack(top + 1, depth);
      pack(top + 2, depth);
    }
  }

  lua_State* lua_;
  TextBuilder bytes_;
  msgpack::packer<TextBuilder> packer_{bytes_};
};

// Pushes the value that is parsed. An open array has its length so far above it on the stack.
class Unpacker : public msgpack::null_visitor {
 public:
  explicit Unpacker(lua_State* lua) : lua_(lua) {}

  bool visit_nil() { return lua_pushnil(lua_), true; }
  bool visit_boolean(bool value) { return lua_pushboolean(lua_, value ? 1 : 0), true; }
  bool visit_positive_integer(uint64_t value) { return visit_float64(static_cast<double>(value)); }
  bool visit_negative_integer(int64_t value) { return visit_float64(static_cast<double>(value)); }
  bool visit_float32(float value) { return visit_float64(value); }
  bool visit_float64(double value) { return lua_pushnumber(lua_, value), true; }
  bool visit_str(const char* bytes, uint32_t size) { return push(lua_, {bytes, size}), true; }
  bool visit_bin(const char* /*bytes*/, uint32_t /*size*/) { refuse(); }
  bool visit_ext(const char* /*bytes*/, uint32_t /*size*/) { refuse(); }

  bool start_array(uint32_t count) { return open_table(count, 0), lua_pushinteger(lua_, 0), true; }
  bool end_array_item() {
    const lua_Integer index = lua_tointeger(lua_, -2) + 1;
    lua_rawseti(lua_, -3, static_cast<int>(index));
    lua_pop(lua_, 1);
    lua_pushinteger(lua_, index);
    return true;
  }
  bool end_array() { return lua_pop(lua_, 1), true; }

  bool start_map(uint32_t count) { return open_table(0, count), true; }
  bool end_map_value() { return lua_rawset(lua_, -3), true; }

  void parse_error(size_t /*parsed*/, size_t /*offset*/) { refuse(); }
  void insufficient_bytes(size_t /*parsed*/, size_t /*offset*/) {
    raise(lua_, "Missing bytes in input.");
  }

 private:
  [[noreturn]] void refuse() { raise(lua_, "Bad data format in input."); }

  void open_table(uint32_t items, uint32_t pairs) {
    constexpr uint32_t kMaxReserved = 64;
    luaL_checkstack(lua_, 5, "too many nested values");
    lua_createtable(lua_, static_cast<int>(std::min(items, kMaxReserved)),
                    static_cast<int>(std::min(pairs, kMaxReserved)));
  }

  lua_State* lua_;
};

int message_pack(lua_State* lua) {
  const int count = lua_gettop(lua);
  luaL_argcheck(lua, count > 0, 0, "MessagePack pack needs input.");
  Packer packer(lua);
  for (int argument = 1; argument <= count; ++argument) packer.pack(argument, 0);
  packer.push_result();
  return 1;
}

// With a limit or an offset, the values follow the offset of the next one, or -1 if there is none.
int unpack_values(lua_State* lua, int limit, int start) {
  const std::string_view bytes = check_text(lua, 1);
  if (limit < 0 || start < 0) {
    raise(lua, "Invalid request to unpack with offset of {} and limit of {}.", start, bytes.size());
  }
  size_t offset = start;
  if (offset > bytes.size()) {
    raise(lua, "Start offset {} greater than input length {}.", offset, bytes.size());
  }
  const bool takes_all = limit == 0 && start == 0;
  lua_settop(lua, 1);
  Unpacker unpacker(lua);
  for (int count = 0; offset < bytes.size() && (takes_all || count < limit); ++count) {
    luaL_checkstack(lua, 3, "too many values to unpack at once");
    msgpack::parse(bytes.data(), bytes.size(), offset, unpacker);
  }
  if (!takes_all) {
    lua_pushinteger(lua, offset == bytes.size() ? -1 : static_cast<lua_Integer>(offset));
    lua_insert(lua, 2);
  }
  return lua_gettop(lua) - 1;
}

int message_unpack(lua_State* lua) {
  return unpack_values(lua, 0, 0);
}

int unpack_one(lua_State* lua) {
  return unpack_values(lua, 1, luaL_optint(lua, 2, 0));
}

int unpack_limit(lua_State* lua) {
  const int limit = luaL_checkint(lua, 2);
  return unpack_values(lua, limit, luaL_optint(lua, 3, 0));
}

}  // namespace

void push_cmsgpack(lua_State* lua) {
  push(lua, "cmsgpack");
  wrap_in_table(lua, "_NAME");
  push(lua, "lua-cmsgpack 0.4.0");
  lua_setfield(lua, -2, "_VERSION");
  add_functions(lua, {{"pack", message_pack},
                      {"unpack", message_unpack},
                      {"unpack_one", unpack_one},
                      {"unpack_limit", unpack_limit}});
}

}  // namespace mayfly::lua
