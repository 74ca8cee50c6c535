#pragma once

#include <chrono>
#include <thread>

namespace mayfly::test {

// How long a test waits for anything. Only a failing test waits it out, so it can be generous.
inline constexpr std::chrono::seconds kPatience{30};

// Polls `condition`, and tells whether it came to hold in time.
template <typename Condition>
bool eventually(Condition condition) {
  const auto limit = std::chrono::steady_clock::now() + kPatience;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > limit) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return true;
}

}  // namespace mayfly::test
