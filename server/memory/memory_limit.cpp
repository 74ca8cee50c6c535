#include "server/memory/memory_limit.hpp"

#include <cmath>

namespace mayfly {
namespace {

using namespace std::chrono_literals;
using enum EvictionPolicy;

constexpr unsigned kStepsBetweenClockReads = 16;

// Redis's scale, on which the default of 10 is 500 µs.
std::chrono::duration<double> patience_for(int64_t tenacity) {
  if (tenacity <= 10) return tenacity * 50us;
  return tenacity < 100 ? 500us * std::pow(1.15, tenacity - 10) : 500us * HUGE_VAL;
}

Stamps::Meaning meaning_for(EvictionPolicy policy) {
  if (policy == VolatileLfu || policy == AllKeysLfu) return Stamps::Meaning::Frequency;
  if (policy == VolatileLrm || policy == AllKeysLrm) return Stamps::Meaning::LastChange;
  return Stamps::Meaning::LastUse;
}

EvictionRule::Order order_for(EvictionPolicy policy) {
  if (policy == VolatileRandom || policy == AllKeysRandom) return EvictionRule::Order::Random;
  return policy == VolatileTtl ? EvictionRule::Order::ByDeadline : EvictionRule::Order::ByStamp;
}

}  // namespace

MemoryLimit::MemoryLimit(const Settings& settings, const Clock& clock, Keyspace& keyspace,
                         const MemoryKeeper& memory, const Effects& effects)
    : settings_(settings),
      clock_(clock),
      keyspace_(keyspace),
      memory_(memory),
      effects_(effects),
      evictor_(keyspace) {
  apply_settings();
}

void MemoryLimit::apply_settings() {
  const EvictionPolicy policy = settings_.maxmemory_policy;
  keyspace_.gate().stamps.set_rules(
      {meaning_for(policy), settings_.lfu_log_factor, settings_.lfu_decay_time});
  rule_ = {order_for(policy), policy < AllKeysLru,
           static_cast<size_t>(settings_.maxmemory_samples)};
  if (policy == NoEviction) rule_.reset();
  level_ = memory_.used_bytes();
  tick();
}

// During a pause the data has to stay as it is.
bool MemoryLimit::is_over() const {
  const auto limit = static_cast<size_t>(settings_.maxmemory);
  return is_set() && keyspace_.gate().mode() == ExpiryMode::Delete &&
         memory_.used_bytes() > limit && memory_.used_bytes() > limit + effects_.backlog_bytes();
}

// A write pays in full for what the one before it added, so writers cannot outrun eviction. Of any
// older excess it takes on only so much, and leaves the rest to the background.
bool MemoryLimit::make_room_slowly() {
  const SteadyTime start = clock_.steady();
  for (unsigned steps = 1; is_over(); ++steps) {
    if (!free_some()) return false;
    if (steps % kStepsBetweenClockReads == 0 && memory_.used_bytes() <= level_ &&
        clock_.steady() - start > patience_for(settings_.maxmemory_eviction_tenacity)) {
      is_behind_ = true;
      break;
    }
  }
  level_ = memory_.used_bytes();
  return true;
}

bool MemoryLimit::free_some() {
  if (Trash& trash = keyspace_.arena().trash; !trash.empty()) {
    trash.release_some();
    return true;
  }
  return reclaim_dead() || (rule_ && evictor_.evict_one(*rule_));
}

bool MemoryLimit::reclaim_dead() {
  const WallTime now = keyspace_.gate().now();
  if (now == found_none_dead_at_) return false;
  for (size_t index = 0; index < keyspace_.index_count(); ++index) {
    if (keyspace_.earliest(index).has_passed(now)) {
      keyspace_.sweep_step(index);
      return true;
    }
  }
  found_none_dead_at_ = now;
  return false;
}

}  // namespace mayfly
