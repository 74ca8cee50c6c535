#include "server/dispatch/admission.hpp"

#include <algorithm>

namespace mayfly {

Demands::Demands(const Client& client, const Command& command, Arguments arguments) {
  include(command, arguments);
  if (!client.transaction.is_open() || command.name != "exec") return;
  std::vector<std::string_view> views;
  client.transaction.for_each(
      views, [this](const Command& queued, Arguments words) { include(queued, words); });
}

void Demands::include(const Command& command, Arguments arguments) {
  const CommandFlags flags =
      command.flags_for ? command.flags_for(command.flags, arguments) : command.flags;
  of_any |= flags;
  of_all &= flags;
}

void Admission::bar_writes(Bar bar, std::string_view error) {
  std::string& known = bars_[static_cast<size_t>(bar)];
  if (known == error) return;
  known = error;
  bars_writes_ = !std::ranges::all_of(bars_, &std::string::empty);
}

std::optional<std::string_view> Admission::refusal(const Demands& demands, bool may_evict) {
  if (may_evict && (demands.of_any & (kWrite | kMayWrite)) != 0) is_full_ = !memory_.make_room();
  return refusal(demands.of_any, demands.of_all);
}

std::optional<std::string_view> Admission::refusal(CommandFlags of_any, CommandFlags of_all) const {
  if (is_full_ && memory_.is_set() && (of_any & kDenyOom) != 0) {
    return "OOM command not allowed when used memory > 'maxmemory'.";
  }
  if (bars_writes_ && (of_any & kWrite) != 0) {
    return *std::ranges::find_if_not(bars_, &std::string::empty);
  }
  if (is_stale_ && (of_all & kStale) == 0) {
    return "MASTERDOWN Link with MASTER is down and replica-serve-stale-data is set to 'no'.";
  }
  return std::nullopt;
}

}  // namespace mayfly
