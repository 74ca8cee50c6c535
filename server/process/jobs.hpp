// The two ways in which anything runs beside the reactor's thread, as Host describes them.
#pragma once

#include <functional>
#include <future>
#include <memory>
#include <vector>

#include "server/host.hpp"

namespace mayfly {

// Waits on destruction for those that are still at work.
class HelperThreads {
 public:
  std::unique_ptr<Job> start(std::function<void()> work);

 private:
  std::vector<std::shared_future<void>> running_;
};

// The child keeps `kept_descriptor` open, if there is one.
std::unique_ptr<Job> fork_child(const std::function<void()>& work, int kept_descriptor = -1);

// Also returns the socket on which its stream arrives, or -1.
std::pair<std::unique_ptr<Job>, int> fork_streaming_child(const StreamingChild::Work& work);

}  // namespace mayfly
