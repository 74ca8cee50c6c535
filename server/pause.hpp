#pragma once

#include <optional>
#include <vector>

#include "server/clients.hpp"
#include "server/dispatch/command.hpp"
#include "storage/gate.hpp"

namespace mayfly {

// Holds commands back, for CLIENT PAUSE, a failover or a shutdown. The data stays as it is
// meanwhile, so dead keys are hidden instead of deleted.
class Pause {
 public:
  enum class Scope { Nothing, Writes, All };

  Pause(Clients& clients, Gate& gate);

  // A pause that is already on keeps its scope and its end, where they go further.
  void start(Scope scope, SteadyTime until);
  void end();

  // Apart from that, and until it is called again with Nothing.
  void impose(Scope scope);

  // A transaction that starts a pause goes on writing, so dead keys are hidden only from its end.
  void enter_transaction() { is_in_transaction_ = true; }
  void leave_transaction() {
    is_in_transaction_ = false;
    gate_.set_hiding(Gate::Hider::Pause, is_on());
  }

  bool is_on() const { return scope_ != Scope::Nothing; }
  std::optional<SteadyTime> ends_at() const {
    return requested_ != Scope::Nothing ? std::optional(until_) : std::nullopt;
  }
  std::string_view name_of_scope() const;

  // Blocks the client until the end, if its command has to wait.
  bool hold(Client& client, CommandFlags flags);

 private:
  void settle();

  Gate& gate_;
  Scope requested_ = Scope::Nothing;
  Scope imposed_ = Scope::Nothing;
  Scope scope_ = Scope::Nothing;  // The wider of those.
  bool is_in_transaction_ = false;
  SteadyTime until_;
  std::vector<Client*> held_;
};

}  // namespace mayfly
