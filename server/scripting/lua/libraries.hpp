// The libraries that every script has.
#pragma once

#include "server/scripting/lua/stack.hpp"

namespace mayfly::lua {

// What cjson's option functions set. Each is an int, since all are set in the same way.
struct JsonOptions {
  int sparse_convert = 0;
  int sparse_ratio = 2;
  int sparse_safe = 10;
  int encode_max_depth = 1000;
  int decode_max_depth = 1000;
  int number_precision = 14;
  int keep_buffer = 1;
  int encode_invalid_numbers = 0;  // Off, on, or as null.
  int decode_invalid_numbers = 1;
  int mark_arrays = 0;
};

// The state of math.random, before any seed: that of drand48.
inline constexpr uint64_t kInitialRandomState = 0x1234'ABCD'330E;

// Each of these pushes a new table. That of the standard library holds the globals.
void push_standard_library(lua_State* lua, uint64_t& random_state);
void push_cjson(lua_State* lua, JsonOptions& options);
void push_cmsgpack(lua_State* lua);
void push_struct(lua_State* lua);
void push_bit(lua_State* lua);

// The two halves of cjson. Their context is a JsonOptions.
int encode_json(lua_State* lua);
int decode_json(lua_State* lua);

// A table whose metatable has this field is an array, even when it is empty.
inline constexpr const char* kJsonArrayMark = "__is_cjson_array";

}  // namespace mayfly::lua
