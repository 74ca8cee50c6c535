#include "expire/clock.hpp"

#include <thread>

namespace mayfly {

PreciseWallTime SystemClock::precise_wall() const {
  return std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now());
}

SteadyTime SystemClock::steady() const {
  return std::chrono::steady_clock::now();
}

void SystemClock::sleep(Duration duration) {
  std::this_thread::sleep_for(duration);
}

}  // namespace mayfly
