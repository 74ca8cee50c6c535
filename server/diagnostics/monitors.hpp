#pragma once

#include <vector>

#include "server/clients/clients.hpp"
#include "server/dispatch/command.hpp"

namespace mayfly {

// The clients that have asked, with MONITOR, to see every command.
class Monitors {
 public:
  Monitors(Clients& clients, const Clock& clock);

  void add(Client& client);
  bool empty() const { return monitors_.empty(); }

  // Administrative commands are not shown.
  void show(const Client& client, const Command& command, Arguments arguments, bool is_scripted);

 private:
  Clients& clients_;
  const Clock& clock_;
  std::vector<Client*> monitors_;
};

}  // namespace mayfly
