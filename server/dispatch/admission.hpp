// The states of the whole server in which it turns down some kinds of command.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "server/clients/client.hpp"
#include "server/dispatch/command.hpp"
#include "server/memory/memory_limit.hpp"

namespace mayfly {

// The flags of a request. Those of EXEC are the flags of what it will run.
struct Demands {
  CommandFlags of_any = 0;
  CommandFlags of_all = ~CommandFlags{0};

  Demands(const Client& client, const Command& command, Arguments arguments);

 private:
  void include(const Command& command, Arguments arguments);
};

class Admission {
 public:
  // Why writes are refused, in the order in which they are mentioned.
  enum class Bar { SaveFailed, LogFailed, TooFewReplicas, ReadOnly };

  explicit Admission(MemoryLimit& memory) : memory_(memory) {}

  // An empty error lifts the bar.
  void bar_writes(Bar bar, std::string_view error);

  // A replica without its primary may serve only the commands that are flagged kStale.
  void set_stale(bool is_stale) { is_stale_ = is_stale; }

  // If not, it need not be asked.
  bool is_concerned_with(const Command& command) const {
    return is_stale_ || (command.has(kWrite | kMayWrite) && (bars_writes_ || memory_.is_set()));
  }

  // Before a request: makes room in memory, and says why it may not run, if so.
  std::optional<std::string_view> refusal(const Demands& demands, bool may_evict);

  // For a command of a script that has not written, and declares no flags.
  std::optional<std::string_view> refusal_in_script(const Command& command) const {
    return refusal(command.flags, kStale);
  }
  bool is_stale() const { return is_stale_; }

  // Empty unless the server is a read-only replica.
  std::string_view read_only_error() const { return bars_[static_cast<size_t>(Bar::ReadOnly)]; }

 private:
  std::optional<std::string_view> refusal(CommandFlags of_any, CommandFlags of_all) const;

  MemoryLimit& memory_;
  std::array<std::string, 4> bars_;
  bool bars_writes_ = false;
  bool is_stale_ = false;
  bool is_full_ = false;  // When the running request began.
};

}  // namespace mayfly
