#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "soak/random.hpp"
#include "support/resp_client.hpp"

namespace mayfly::soak {

// Clients that make the server hold something for them, fall silent for some seconds, and then
// vanish with a reset.
class BadClients {
 public:
  BadClients(std::uint16_t port, Random& random);

  // Lets those vanish whose time is up, adds one, and publishes to those that have subscribed.
  void turn_over();

  // Lets all vanish, and tells whether the server comes to have only `others` beside this object's
  // own connection.
  bool are_forgotten(std::size_t others);

  std::size_t count_so_far() const { return count_so_far_; }

 private:
  struct Stalled {
    test::RespClient client;
    std::chrono::steady_clock::time_point vanishes_at;
  };

  std::uint16_t port_;
  Random& random_;
  test::RespClient control_;
  std::vector<std::string> openings_;
  std::vector<Stalled> stalled_;
  std::size_t count_so_far_ = 0;
};

}  // namespace mayfly::soak
