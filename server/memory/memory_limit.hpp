// Keeps memory within `maxmemory`.
//
// What is already deleted goes first, then what is dead, and only then a live key. So no key is
// evicted, and no write refused, for memory that expiry could have freed.
#pragma once

#include "conf/settings.hpp"
#include "server/effects.hpp"
#include "server/memory/memory_keeper.hpp"
#include "storage/evictor.hpp"

namespace mayfly {

class MemoryLimit {
 public:
  MemoryLimit(const Settings& settings, const Clock& clock, Keyspace& keyspace,
              const MemoryKeeper& memory, const Effects& effects);

  void apply_settings();

  // A replica holds whatever its primary does.
  void set_suspended(bool suspended) { is_suspended_ = suspended; }
  bool is_set() const { return settings_.maxmemory != 0 && !is_suspended_; }

  // Before a write. False if memory is over the limit, and nothing more can be freed.
  bool make_room() { return !is_over() || make_room_slowly(); }

  // In the background, for what grows without a write, and for a limit that has been lowered.
  void tick() { is_behind_ = is_over(); }
  bool has_work() const { return is_behind_; }
  void step() { is_behind_ = is_over() && free_some(); }

  // Whether the policy goes by the stamps of keys, which are then worth saving.
  bool uses_stamps() const { return rule_ && rule_->order == EvictionRule::Order::ByStamp; }

 private:
  bool is_over() const;
  bool make_room_slowly();
  bool free_some();
  bool reclaim_dead();

  const Settings& settings_;
  const Clock& clock_;
  Keyspace& keyspace_;
  const MemoryKeeper& memory_;
  const Effects& effects_;
  Evictor evictor_;
  std::optional<EvictionRule> rule_;
  WallTime found_none_dead_at_;
  size_t level_ = 0;  // Of memory, once room had last been made.
  bool is_behind_ = false;
  bool is_suspended_ = false;
};

}  // namespace mayfly
