#pragma once

#include <optional>
#include <vector>

#include "server/clients/clients.hpp"
#include "server/dispatch/command.hpp"
#include "server/dispatch/timekeeper.hpp"
#include "storage/gate.hpp"

namespace mayfly {

// Holds commands back, for CLIENT PAUSE, a failover or a shutdown. The data stays as it is
// meanwhile, so dead keys are hidden instead of deleted.
class Pause {
 public:
  enum class Scope { Nothing, Writes, All };

  Pause(const Clock& clock, const Timekeeper& timekeeper, Clients& clients, Gate& gate);

  // A pause that is already on keeps its scope and its end, where they go further.
  void start(Scope scope, SteadyTime until);
  void end();

  // Apart from that, and until it is called again with Nothing.
  void impose(Scope scope);

  // A transaction that starts a pause goes on writing, so dead keys are hidden only from its end,
  // when this is due.
  void update_hiding() {
    if (!timekeeper_.is_held()) gate_.set_hiding(Gate::Hider::Pause, is_on());
  }

  bool is_on() const { return scope_ != Scope::Nothing; }
  std::optional<SteadyTime> ends_at() const {
    return requested_ != Scope::Nothing ? std::optional(until_) : std::nullopt;
  }
  std::string_view name_of_scope() const;

  // While a replica has received writes that it has not applied, operators' commands wait too,
  // since one that ended the link would lose them. That is no pause for anything else. During
  // a real one the replica applies nothing, so they wait only from its end.
  void set_catching_up(bool is_catching_up);
  bool awaits_catching_up() const { return is_catching_up_ && !is_on() && !held_.empty(); }

  // Blocks the client until the end, if its command has to wait.
  bool may_hold() const { return is_on() || is_catching_up_; }
  bool hold(Client& client, CommandFlags flags);

 private:
  void settle();
  void release_all();

  const Clock& clock_;
  const Timekeeper& timekeeper_;
  Gate& gate_;
  Scope requested_ = Scope::Nothing;
  Scope imposed_ = Scope::Nothing;
  Scope scope_ = Scope::Nothing;  // The wider of those.
  bool is_catching_up_ = false;
  SteadyTime until_;
  std::vector<Client*> held_;
};

}  // namespace mayfly
