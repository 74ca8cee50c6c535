#pragma once

#include <stdexcept>
#include <string_view>

#include <fmt/format.h>

namespace mayfly {

// The one way for a command to fail. Dispatch turns it into an error reply, so a handler throws
// before it changes anything and before it starts its reply.
class CommandError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

[[noreturn, gnu::cold]] void throw_command_error(fmt::string_view format, fmt::format_args values);

// The message starts with its code: fail("ERR no such key").
template <class... Values>
[[noreturn]] void fail(fmt::format_string<Values...> format, Values&&... values) {
  throw_command_error(format, fmt::make_format_args(values...));
}

[[noreturn]] void fail_syntax();
[[noreturn]] void fail_wrong_type();
[[noreturn]] void fail_arity(std::string_view command_name);

// For a subcommand whose arity alone does not rule out what it was given.
[[noreturn]] void fail_subcommand(std::string_view command, std::string_view subcommand);

std::string arity_message(std::string_view command_name);

// As much of a client's word as an error message repeats.
std::string_view excerpt(std::string_view word, size_t limit = 128);

}  // namespace mayfly
