// The interface of LuaBitOp: operations on 32 bits, with signed results.
#include <algorithm>
#include <bit>
#include <functional>

#include "server/scripting/lua/libraries.hpp"

namespace mayfly::lua {
namespace {

// Adding 2^52 + 2^51 rounds a number and leaves it, modulo 2^32, in the low bits of the mantissa.
uint32_t bits_at(lua_State* lua, int argument) {
  return static_cast<uint32_t>(std::bit_cast<uint64_t>(luaL_checknumber(lua, argument) + 0x1.8p52));
}

int count_at(lua_State* lua, int argument) {
  return static_cast<int>(bits_at(lua, argument) % 32);
}

int give(lua_State* lua, uint32_t bits) {
  lua_pushnumber(lua, static_cast<int32_t>(bits));
  return 1;
}

template <class Operation>
int fold(lua_State* lua) {
  uint32_t bits = bits_at(lua, 1);
  for (int i = lua_gettop(lua); i > 1; --i) bits = Operation()(bits, bits_at(lua, i));
  return give(lua, bits);
}

template <auto operation>
int shift(lua_State* lua) {
  const uint32_t bits = bits_at(lua, 1);
  return give(lua, operation(bits, count_at(lua, 2)));
}

// A negative width asks for capitals.
int to_hex(lua_State* lua) {
  const uint32_t bits = bits_at(lua, 1);
  const int64_t width = lua_isnone(lua, 2) ? 8 : static_cast<int32_t>(bits_at(lua, 2));
  const std::string digits = width < 0 ? fmt::format("{:08X}", bits) : fmt::format("{:08x}", bits);
  push(lua, std::string_view(digits).substr(8 - std::min<int64_t>(std::abs(width), 8)));
  return 1;
}

}  // namespace

void push_bit(lua_State* lua) {
  lua_newtable(lua);
  // clang-format off
  add_functions(lua, {
    {"tobit", [](lua_State* state) { return give(state, bits_at(state, 1)); }},
    {"bnot", [](lua_State* state) { return give(state, ~bits_at(state, 1)); }},
    {"bswap", [](lua_State* state) { return give(state, std::byteswap(bits_at(state, 1))); }},
    {"band", fold<std::bit_and<>>},
    {"bor", fold<std::bit_or<>>},
    {"bxor", fold<std::bit_xor<>>},
    {"lshift", shift<[](uint32_t bits, int count) { return bits << count; }>},
    {"rshift", shift<[](uint32_t bits, int count) { return (bits >> count); }>},
    {"arshift", shift<[](uint32_t bits, int count) { return (int32_t(bits) >> count); }>},
    {"rol", shift<[](uint32_t bits, int count) { return std::rotl(bits, count); }>},
    {"ror", shift<[](uint32_t bits, int count) { return std::rotr(bits, count); }>},
    {"tohex", to_hex},
  });
  // clang-format on
}

}  // namespace mayfly::lua
