#include "server/dispatch/command_error.hpp"

#include "protocol/ascii.hpp"

namespace mayfly {

void throw_command_error(fmt::string_view format, fmt::format_args values) {
  std::string message = fmt::vformat(format, values);
  message.erase(message.find_last_not_of("\r\n") + 1);  // As in Redis.
  throw CommandError(message);
}

void fail_syntax() {
  fail("ERR syntax error");
}

void fail_wrong_type() {
  fail("WRONGTYPE Operation against a key holding the wrong kind of value");
}

void fail_arity(std::string_view command_name) {
  throw CommandError(arity_message(command_name));
}

void fail_subcommand(std::string_view command, std::string_view subcommand) {
  fail("ERR unknown subcommand or wrong number of arguments for '{}'. Try {} HELP.",
       excerpt(subcommand), uppercase(command));
}

std::string arity_message(std::string_view command_name) {
  return fmt::format("ERR wrong number of arguments for '{}' command", command_name);
}

std::string_view excerpt(std::string_view word, size_t limit) {
  word = word.substr(0, limit);
  return word.substr(0, word.find('\0'));
}

}  // namespace mayfly
