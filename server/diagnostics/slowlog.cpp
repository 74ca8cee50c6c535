#include "server/diagnostics/slowlog.hpp"

#include <fmt/format.h>

#include "server/dispatch/secrets.hpp"

namespace mayfly {
namespace {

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
    record.arguments.push_back(is_secret(command, arguments, index)
                                   ? std::string(kRedacted)
                                   : shorten(arguments[index], max_bytes));
  }
  if (kept < arguments.size()) {
    record.arguments.push_back(fmt::format("... ({} more arguments)", arguments.size() - kept));
  }
  records_.push_front(std::move(record));
  while (records_.size() > static_cast<size_t>(settings_.slowlog_max_len)) records_.pop_back();
}

}  // namespace mayfly
