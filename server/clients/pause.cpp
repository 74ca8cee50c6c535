#include "server/clients/pause.hpp"

#include <algorithm>
#include <utility>

namespace mayfly {

Pause::Pause(const Clock& clock, const Timekeeper& timekeeper, Clients& clients, Gate& gate)
    : clock_(clock), timekeeper_(timekeeper), gate_(gate) {
  clients.on_reset([this](Client& client) { std::erase(held_, &client); });
}

void Pause::start(Scope scope, SteadyTime until) {
  until_ = ends_at() ? std::max(until_, until) : until;
  requested_ = std::max(requested_, scope);
  settle();
}

void Pause::end() {
  requested_ = Scope::Nothing;
  settle();
}

void Pause::impose(Scope scope) {
  imposed_ = scope;
  settle();
}

void Pause::settle() {
  const Scope before = std::exchange(scope_, std::max(requested_, imposed_));
  update_hiding();
  if (scope_ < before) release_all();
}

void Pause::set_catching_up(bool is_catching_up) {
  if (std::exchange(is_catching_up_, is_catching_up) && !is_catching_up) release_all();
}

// Those that still have to wait are held anew.
void Pause::release_all() {
  for (Client* client : std::exchange(held_, {})) client->unblock(clock_.steady());
}

std::string_view Pause::name_of_scope() const {
  return scope_ == Scope::All ? "all" : is_on() ? "write" : "none";
}

bool Pause::hold(Client& client, CommandFlags flags) {
  const bool would_write = (flags & (kWrite | kMayWrite)) != 0;
  const bool must_wait =
      is_on() ? scope_ == Scope::All || would_write : is_catching_up_ && (flags & kAdmin) != 0;
  if (!must_wait) return false;
  held_.push_back(&client);
  client.is_delayed = !is_on();
  return client.blocked = true;
}

}  // namespace mayfly
