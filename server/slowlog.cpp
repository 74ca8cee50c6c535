#include "server/slowlog.hpp"

#include <fmt/core.h>

#include "conf/configuration.hpp"
#include "protocol/ascii.hpp"

namespace mayfly {
namespace {

bool is_secret(const Command& command, Arguments arguments, size_t index) {
  const auto follows_auth = [&](size_t distance) {
    return index > distance && equals_ignoring_case(arguments[index - distance], "auth");
  };
  if (command.name == "auth") return index > 0;
  if (command.name == "hello") return follows_auth(1) || follows_auth(2);
  return command.name == "config|set" && index > 2 && is_sensitive_directive(arguments[index - 1]);
}

std::string shorten(std::string_view argument, size_t max_bytes) {
  if (argument.size() <= max_bytes) return std::string(argument);
  return fmt::format("{}... ({} more bytes)", argument.substr(0, max_bytes),
                     argument.size() - max_bytes);
}

}  // namespace

void Slowlog::add(const Command& command, Arguments arguments, const Client& client, WallTime time,
                  Duration duration) {
  Record record{.id = next_id_++,
                .time = std::chrono::floor<std::chrono::seconds>(time),
                .duration = std::chrono::floor<std::chrono::microseconds>(duration),
                .client_address = client.peer.address,
                .client_name = client.name};
  const size_t max_count = settings_.slowlog_entry_max_argc;
  const size_t max_bytes = settings_.slowlog_entry_max_string_len;
  const size_t kept = arguments.size() > max_count ? max_count - 1 : arguments.size();
  for (size_t index = 0; index < kept; ++index) {
    record.arguments.push_back(
        is_secret(command, arguments, index) ? "(redacted)" : shorten(arguments[index], max_bytes));
  }
  if (kept < arguments.size()) {
    record.arguments.push_back(fmt::format("... ({} more arguments)", arguments.size() - kept));
  }
  records_.push_front(std::move(record));
  while (records_.size() > static_cast<size_t>(settings_.slowlog_max_len)) records_.pop_back();
}

}  // namespace mayfly
