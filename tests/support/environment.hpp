#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>

namespace mayfly::test {

// A number that an environment variable may give.
inline std::uint64_t setting(const char* variable, std::uint64_t otherwise) {
  const char* text = std::getenv(variable);
  return text != nullptr ? std::stoull(text) : otherwise;
}

}  // namespace mayfly::test
