// Union, intersection and difference, of sets and of sorted sets alike. In a set, every score is 1.
#pragma once

#include <span>
#include <vector>

#include "storage/types/sorted_set.hpp"

namespace mayfly {

enum class Operation { Union, Intersection, Difference };
enum class Aggregate { Sum, Min, Max, Count };

struct Operand {
  Key key;  // Missing, a set or a sorted set.
  double weight = 1;
};

struct Combination {
  Operation operation;
  std::vector<Operand> operands;
  Aggregate aggregate = Aggregate::Sum;
  size_t limit = SIZE_MAX;  // An intersection stops once it has this many members.

  // In no particular order, and with views into the operands.
  std::vector<Scored> evaluate();
};

}  // namespace mayfly
