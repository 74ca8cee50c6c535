#include "server/shutdown.hpp"

#include <spdlog/spdlog.h>

namespace mayfly {

// While data is loading, the files have more than the memory does.
bool Shutdown::attempt(Options options) {
  bool is_safe = true;
  persistence_.saver.cancel();
  if (snapshots_.loading() == nullptr) {
    is_safe = persistence_.log.finish();
    if (options.saves.value_or(!settings_.save.empty())) is_safe &= persistence_.saver.save();
  }
  if (!is_safe && !options.is_forced) {
    spdlog::error(
        "Not shutting down, since data would be lost. SHUTDOWN NOSAVE FORCE does not mind");
    return false;
  }
  dispatcher_.parts().pause.start(Pause::Scope::All, SteadyTime::max());
  host_.request_shutdown();
  return has_begun_ = true;
}

void Shutdown::on_signal(const std::vector<std::string>& option_words) {
  const auto has = [&](std::string_view word) {
    return std::ranges::count(option_words, word) > 0;
  };
  signalled_ = {.is_forced = has("force")};
  if (has("save") || has("nosave")) signalled_->saves = has("save");
}

void Shutdown::poll() {
  if (!signalled_) return;
  if (dispatcher_.is_busy() && snapshots_.loading() == nullptr) {
    if (!settings_.appendonly && signalled_->saves.value_or(!settings_.save.empty())) return;
    signalled_->saves = false;
  }
  attempt(*std::exchange(signalled_, std::nullopt));
}

}  // namespace mayfly
