#include "server/shutdown.hpp"

#include <spdlog/spdlog.h>

namespace mayfly {

// While data is loading, the files have more than the memory does.
bool Shutdown::attempt(Options options) {
  bool is_safe = true;
  parts_.persistence.saver.cancel();
  if (!parts_.snapshots.loading()) {
    is_safe = parts_.persistence.log.finish();
    if (options.saves.value_or(!parts_.settings.save.empty())) {
      is_safe &= parts_.persistence.saver.save();
    } else if (!parts_.dispatcher.is_busy()) {
      parts_.persistence.saver.secure_flush();
    }
  }
  if (!is_safe && !options.is_forced) {
    spdlog::error(
        "Not shutting down, since data would be lost. SHUTDOWN NOSAVE FORCE does not mind");
    return false;
  }
  parts_.pause.impose(Pause::Scope::All);
  const bool waits = options.waits_for_replicas && !parts_.dispatcher.is_busy();
  ends_by_ = parts_.clock.steady() + (waits ? parts_.settings.shutdown_timeout : Duration());
  parts_.replication.ask_for_acknowledgements();
  poll();
  return true;
}

bool Shutdown::has_lagging_replica() {
  const uint64_t offset = parts_.replication.offset();
  return parts_.replication.replicas.count_if([&](const Replica& replica) {
    return replica.is_attached() && replica.acknowledges && replica.wants_stream &&
           (!replica.is_online() || replica.acknowledged < offset);
  }) > 0;
}

void Shutdown::on_signal(const std::vector<std::string>& option_words) {
  const auto has = [&](std::string_view word) { return std::ranges::contains(option_words, word); };
  signalled_ = {.is_forced = has("force"), .waits_for_replicas = !has("now")};
  if (has("save") || has("nosave")) signalled_->saves = has("save");
}

void Shutdown::poll() {
  if (has_begun()) {
    const bool is_primary = parts_.replication.follower() == nullptr;
    if (!is_primary || !has_lagging_replica() || parts_.clock.steady() >= *ends_by_)
      parts_.host.request_shutdown();
    return;
  }
  if (!signalled_) return;
  if (parts_.dispatcher.is_busy() && !parts_.snapshots.loading()) {
    if (!parts_.settings.appendonly && signalled_->saves.value_or(!parts_.settings.save.empty()))
      return;
    signalled_->saves = false;
  }
  attempt(*std::exchange(signalled_, std::nullopt));
}

}  // namespace mayfly
