// Lua's C API in terms of views and spans. Lua is built as C++, so its errors are exceptions and
// destructors run.
#pragma once

#include <lua.hpp>

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

namespace mayfly::lua {

inline void push(lua_State* lua, std::string_view text) {
  lua_pushlstring(lua, text.empty() ? "" : text.data(), text.size());
}

// Valid while the value is on the stack. A number becomes a string in place, and any other type
// reads as empty.
inline std::string_view to_text(lua_State* lua, int index) {
  size_t size = 0;
  const char* const bytes = lua_tolstring(lua, index, &size);
  return {bytes, size};
}

inline std::string_view check_text(lua_State* lua, int argument) {
  size_t size = 0;
  const char* const bytes = luaL_checklstring(lua, argument, &size);
  return {bytes, size};
}

// Drops the fraction. NaN and whatever is out of range give INT64_MIN, as in Redis on x86.
inline int64_t to_whole(double number) {
  return number >= -0x1p63 && number < 0x1p63 ? static_cast<int64_t>(number) : INT64_MIN;
}

// Pushes a field of the table at the absolute index `table`, and returns its type. No metamethod
// runs.
inline int push_field(lua_State* lua, int table, std::string_view name) {
  push(lua, name);
  lua_rawget(lua, table);
  return lua_type(lua, -1);
}

// Replaces the value on top with a table that has it as its only field.
inline void wrap_in_table(lua_State* lua, const char* name) {
  lua_createtable(lua, 0, 1);
  lua_insert(lua, -2);
  lua_setfield(lua, -2, name);
}

// Adds functions to the table on top. They find `context` through context_of().
inline void add_functions(lua_State* lua, std::initializer_list<luaL_Reg> functions,
                          void* context = nullptr) {
  for (const luaL_Reg& function : functions) {
    lua_pushlightuserdata(lua, context);
    lua_pushcclosure(lua, function.func, 1);
    lua_setfield(lua, -2, function.name);
  }
}

template <class Context>
Context& context_of(lua_State* lua) {
  return *static_cast<Context*>(lua_touserdata(lua, lua_upvalueindex(1)));
}

[[noreturn]] inline void raise_top(lua_State* lua) {
  lua_error(lua);
  std::unreachable();
}

// Raises a message, after the script's position.
template <class... Values>
[[noreturn]] void raise(lua_State* lua, fmt::format_string<Values...> format, Values&&... values) {
  luaL_where(lua, 1);
  push(lua, fmt::format(format, std::forward<Values>(values)...));
  lua_concat(lua, 2);
  raise_top(lua);
}

// Pushes {err = message}, which is how scripts see an error reply.
inline void push_error(lua_State* lua, std::string_view message) {
  push(lua, message);
  wrap_in_table(lua, "err");
}

// `message` starts with its code, and reaches the client as it is.
[[noreturn]] inline void raise_error(lua_State* lua, std::string_view message) {
  push_error(lua, message);
  raise_top(lua);
}

// Gathers a string outside Lua's heap, and so under a bound of its own: a few small tables that
// share their children can stand for any amount of text.
class TextBuilder {
 public:
  static constexpr size_t kMaxBytes = 512 << 20;

  explicit TextBuilder(lua_State* lua) : lua_(lua) {}

  void write(const char* bytes, size_t size) {
    if (size > kMaxBytes - text_.size()) raise(lua_, "not enough memory");
    text_.append(bytes, size);
  }
  void append(std::string_view bytes) { write(bytes.data(), bytes.size()); }
  void append(char byte) { text_.size() < kMaxBytes ? text_.push_back(byte) : write(&byte, 1); }

  size_t size() const { return text_.size(); }
  void push_result() const { push(lua_, text_); }

 private:
  lua_State* lua_;
  std::string text_;
};

}  // namespace mayfly::lua
