#pragma once

#include <cstddef>

#include "expire/deadline.hpp"

namespace mayfly {

struct Sample {
  size_t drawn = 0;
  size_t dead = 0;
};

// Numbered collections of things that expire, as the sampled cycle and the sweep see them. The
// source knows the time, and frees what it finds dead.
class ExpirySource {
 public:
  virtual ~ExpirySource() = default;

  virtual size_t index_count() const = 0;

  // Draws `count` random deadlines from one index, or as many as it has if that is fewer.
  virtual Sample sample(size_t index, size_t count) = 0;

  // A lower bound on the deadlines in one index.
  virtual Deadline earliest(size_t index) const = 0;

  // Does a small, bounded step towards raising earliest(index), which must have passed.
  virtual void sweep_step(size_t index) = 0;
};

}  // namespace mayfly
