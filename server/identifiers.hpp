#pragma once

#include <string>

#include <fmt/format.h>

#include "expire/random.hpp"

namespace mayfly {

// Names for histories: of a run, of a log, of replication. Each is 40 hexadecimal digits.
class Identifiers {
 public:
  explicit Identifiers(uint64_t seed) : random_(seed) {}

  std::string next() {
    return fmt::format("{:016x}{:016x}{:08x}", random_.next(), random_.next(),
                       random_.next() >> 32);
  }

 private:
  Random random_;
};

}  // namespace mayfly
