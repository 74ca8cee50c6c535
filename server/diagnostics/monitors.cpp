#include "server/diagnostics/monitors.hpp"

#include <utility>

#include <fmt/format.h>

#include "protocol/words.hpp"
#include "server/dispatch/secrets.hpp"

namespace mayfly {

Monitors::Monitors(Clients& clients, const Clock& clock) : clients_(clients), clock_(clock) {
  clients.on_reset([this](Client& client) {
    if (std::exchange(client.is_monitor, false)) std::erase(monitors_, &client);
  });
}

void Monitors::add(Client& client) {
  if (!std::exchange(client.is_monitor, true)) monitors_.push_back(&client);
}

void Monitors::show(const Client& client, const Command& command, Arguments arguments,
                    bool is_scripted) {
  if (empty() || command.has(kAdmin)) return;
  std::string source = client.peer.address;
  if (client.peer.is_unix) source = "unix:" + source.substr(0, source.rfind(':'));
  const int64_t microseconds = clock_.precise_wall().time_since_epoch().count();
  std::string line =
      fmt::format("{}.{:06} [{} {}]", microseconds / 1'000'000, microseconds % 1'000'000,
                  client.database, is_scripted ? "lua" : source);
  for (size_t i = 0; i < arguments.size(); ++i) {
    (line += ' ') += quote(is_secret(command, arguments, i) ? kRedacted : arguments[i]);
  }
  for (Client* monitor : monitors_) {
    clients_.push(*monitor, [&](ReplyWriter& writer) { writer.status(line); });
  }
}

}  // namespace mayfly
