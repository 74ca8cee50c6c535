#pragma once

#include <optional>

#include "commands/simulation/model.hpp"
#include "commands/test_engine.hpp"
#include "server/engine.hpp"

namespace mayfly::test::simulation {

// A server with its own clock and disk, and a subscriber to its expiry events.
class Machine : public TestEngine {
 public:
  enum class Turn { Plain, WithTick };

  // Throws if the data does not load.
  void boot(const std::string& config);

  // As the reactor takes one. Without the alarm it is that of a server where nobody awaits expiry.
  Turn take_turn(bool has_alarm);

  // The power goes at a later call of the disk. That call and all after it fail, and once
  // has_lost_power() the server has to be booted before it gets another request.
  void doom(uint64_t spared_calls);
  void reprieve();
  bool has_lost_power() const { return last_call_ && host.files.calls() > *last_call_; }

  UnixMilliseconds now() const { return clock.wall().time_since_epoch().count(); }
  const Follower* follower() { return engine().replication.follower(); }

  // It looks behind the gate, so it is no access.
  Dataset held();

  std::vector<Expiry> take_events();

 private:
  TestClient* subscriber_ = nullptr;
  SteadyTime next_tick_;
  std::optional<uint64_t> last_call_;
};

}  // namespace mayfly::test::simulation
