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

void change_deadline(Call& call, Key& key, Deadline deadline) {
  if (call.gate().leaves_no_time(deadline)) return delete_key(call, key);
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
  const Deadline deadline = given.value_or(key.deadline());
  key.set_string(value, deadline, event);
  if (given && given->is_set()) key.commit("expire");
  if (deadline.is_set()) {
    call.effect("SET", key.name(), value, "PXAT", deadline);
  } else {
    call.effect("SET", key.name(), value);
  }
}

}  // namespace mayfly
