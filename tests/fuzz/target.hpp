// A fuzz target is a check that must hold for all bytes, and a way to make bytes that get far.
// There are no seed files: each target makes its own samples as the run goes.
#pragma once

#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "support/workload/grammar.hpp"

namespace mayfly::test {

struct Target {
  std::string_view name;
  size_t max_input_bytes;

  // Aborts or throws on a fault.
  void (*check)(std::string_view input);

  // A new input that is valid, or nearly.
  std::string (*invent)(Dice& dice);

  // An edit that knows the format. Without one, libFuzzer edits the bytes.
  std::string (*mutate)(std::string input, Dice& dice) = nullptr;
};

extern const Target kRequestsTarget;
extern const Target kConfigTarget;
extern const Target kSnapshotTarget;
extern const Target kLogTarget;
extern const Target kHyperLogLogTarget;
extern const Target kScriptsTarget;
extern const Target kCommandsTarget;

template <class... Values>
void require(bool holds, fmt::format_string<Values...> fault, Values&&... values) {
  if (holds) return;
  fmt::print(stderr, "FAULT: {}\n", fmt::format(fault, std::forward<Values>(values)...));
  std::abort();
}

// One of libFuzzer's own edits, which draw on the values that it has seen compared.
std::string mutate_bytes(std::string bytes);

const auto& pick(Dice& dice, const auto& choices) {
  return choices[dice.below(std::size(choices))];
}

std::string random_bytes(Dice& dice, size_t count);

// A number as text: mostly a small one, or else one at the edge of some type.
std::string random_integer(Dice& dice);
std::string random_double(Dice& dice);

// An input that stands for several files has this between them.
inline constexpr std::string_view kNextFile = "\n----\n";
std::vector<std::string> split_files(std::string_view input);

}  // namespace mayfly::test
