#pragma once

#include <string>

#include "server/clients/client.hpp"

namespace mayfly {

inline int64_t seconds_between(SteadyTime from, SteadyTime to) {
  return std::chrono::floor<std::chrono::seconds>(to - from).count();
}

// Its line of CLIENT LIST, without the line end.
std::string describe(const Client& client, SteadyTime now);

}  // namespace mayfly
