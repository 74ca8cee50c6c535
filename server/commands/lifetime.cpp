#include "server/commands/lifetime.hpp"

#include <algorithm>

namespace mayfly {

bool ExpireCondition::take(Options& options) {
  if (options.take("NX")) return if_unset = true;
  if (options.take("XX")) return if_set = true;
  if (options.take("GT")) return if_later = true;
  if (options.take("LT")) return if_earlier = true;
  return false;
}

std::chrono::milliseconds reading_of(Deadline deadline, TimeFormat format, WallTime now) {
  const WallTime origin = format.absolute ? WallTime() : now;
  return std::max(deadline.time(), origin) - origin;
}

void require_mayfly_replicas(const Call& call) {
  if (call.has_foreign_replica() && call.client.role == Client::Role::Normal) {
    fail(
        "ERR deadlines for members of sets and sorted sets are not available while a replica that "
        "is not Mayfly is attached");
  }
}

void require_right_to_last(const Key& key) {
  const LifetimePolicy* const policy = key.gate().lifetime_policy();
  if (key && policy != nullptr && !policy->allows_lasting(key.name())) {
    fail("ERR this key cannot be made persistent: its expire-rule has a max-ttl");
  }
}

void change_deadline(Call& call, Key& key, Deadline deadline) {
  if (call.gate().leaves_no_time(deadline)) return delete_key(call, key);
  deadline = key.abide_by_rules(deadline, LifetimePolicy::Write::Part);
  key.set_deadline(deadline);
  if (deadline.is_set()) {
    call.effect("PEXPIREAT", key.name(), deadline);
  } else {
    call.effect("PERSIST", key.name());
  }
}

void delete_key(Call& call, Key& key) {
  key.erase();
  call.effect("DEL", key.name());
}

void store_string(Call& call, Key& key, std::string_view value, std::optional<Deadline> given,
                  Event event) {
  if (given && call.gate().leaves_no_time(*given)) {
    if (key) delete_key(call, key);
    return;
  }
  if (!given) call.database.note_use(key);
  const Deadline wanted = given.value_or(key.deadline());
  const bool is_whole = !key || event == "set";
  const Deadline deadline = key.abide_by_rules(
      wanted, is_whole ? LifetimePolicy::Write::Whole : LifetimePolicy::Write::Part);
  key.set_string(value, deadline, event);
  if (deadline.is_set() && (given || deadline != wanted)) key.commit("expire");
  if (deadline.is_set()) {
    call.effect("SET", key.name(), value, "PXAT", deadline);
  } else {
    call.effect("SET", key.name(), value);
  }
}

}  // namespace mayfly
