#pragma once

#include <optional>
#include <vector>

#include "server/clients.hpp"
#include "server/dispatch/command.hpp"
#include "storage/gate.hpp"

namespace mayfly {

// CLIENT PAUSE. The data stays as it is meanwhile, so dead keys are hidden instead of deleted.
class Pause {
 public:
  enum class Scope { Nothing, Writes, All };

  Pause(Clients& clients, Gate& gate);

  // A pause that is already on keeps its scope and its end, where they go further.
  void start(Scope scope, SteadyTime until);
  void end();

  bool is_on() const { return scope_ != Scope::Nothing; }
  std::optional<SteadyTime> ends_at() const {
    return is_on() ? std::optional(until_) : std::nullopt;
  }
  std::string_view name_of_scope() const;

  // Blocks the client until the end, if its command has to wait.
  bool hold(Client& client, CommandFlags flags);

 private:
  Gate& gate_;
  Scope scope_ = Scope::Nothing;
  SteadyTime until_;
  std::vector<Client*> held_;
};

}  // namespace mayfly
