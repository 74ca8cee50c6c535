// Random requests, on so few keys and members that they keep meeting each other's deadlines.
#pragma once

#include <initializer_list>

#include "commands/simulation/model.hpp"
#include "expire/random.hpp"

namespace mayfly::test::simulation {

template <class Choice>
Choice one_of(Random& random, std::initializer_list<Choice> choices) {
  return choices.begin()[random.below(choices.size())];
}

Order random_write(Random& random);
Order random_read(Random& random);

}  // namespace mayfly::test::simulation
