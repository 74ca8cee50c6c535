// Values on their way between commands and Lua, by Redis's rules.
#pragma once

#include <string>
#include <string_view>

#include "protocol/reply_writer.hpp"
#include "protocol/request_parser.hpp"
#include "server/scripting/lua/stack.hpp"

namespace mayfly {

// Holds one reply at a time, of bounded size, and keeps its memory for the next.
class ScratchReply {
 public:
  static constexpr size_t kMaxBytes = 1 << 30;

  ReplyWriter& start(Protocol protocol);

  // What was written since start(). Empty if that was too much.
  std::string_view finish();

  // Frees what a large reply took.
  void trim();

 private:
  ReplyWriter writer_;
  std::string joined_;
};

// Pushes the first of the replies in `resp`, which this server wrote, and returns the rest.
std::string_view push_reply(lua_State* lua, std::string_view resp);

// Pushes a table of strings.
void push_list(lua_State* lua, Arguments words);

// Writes the value on top as a reply. `script_protocol` is what redis.setresp() chose. Returns
// false, with only a part written, if the value nests too deeply or the writer overflows.
bool write_value(lua_State* lua, Protocol script_protocol, ReplyWriter& reply);

}  // namespace mayfly
