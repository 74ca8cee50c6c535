// mayfly-fuzz --target=NAME [libFuzzer's options] [a corpus folder | inputs to run again]
//
// All targets share one program, since linking each would take longer than CI runs it. libFuzzer
// ignores an option with two dashes, and hands it on to the processes that it starts.
#include <algorithm>
#include <array>

#include "fuzz/target.hpp"

namespace {

using namespace mayfly::test;

const Target* chosen_target = nullptr;

const Target& target_named_by(std::string_view option) {
  constexpr std::array kTargets{&kRequestsTarget,    &kConfigTarget,  &kSnapshotTarget, &kLogTarget,
                                &kHyperLogLogTarget, &kScriptsTarget, &kCommandsTarget};
  std::string names;
  for (const Target* target : kTargets) {
    if (option == fmt::format("--target={}", target->name)) return *target;
    names += fmt::format(" {}", target->name);
  }
  fmt::print(stderr, "The first argument must be --target= and one of:{}\n", names);
  std::exit(2);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer chooses these names.

// Puts defaults in front of the user's options. Engines outlive an input, which the search for
// leaks after each would take for one, so leaks are looked for only at exit.
extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  chosen_target = &target_named_by(*count > 1 ? (*arguments)[1] : "");
  static std::string defaults[] = {fmt::format("-max_len={}", chosen_target->max_input_bytes),
                                   "-timeout=20", "-malloc_limit_mb=64", "-detect_leaks=0"};
  static std::vector<char*> all(*arguments, *arguments + *count + 1);
  for (std::string& option : defaults) all.insert(all.begin() + 2, option.data());
  *count = static_cast<int>(all.size()) - 1;
  *arguments = all.data();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  chosen_target->check({reinterpret_cast<const char*>(data), size});
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  Dice dice(seed);
  std::string input(data, data + size);
  if (size <= 1 || dice.one_in(16)) {
    input = chosen_target->invent(dice);
  } else if (chosen_target->mutate != nullptr) {
    input = chosen_target->mutate(std::move(input), dice);
  } else {
    input = mutate_bytes(std::move(input));
  }
  return input.copy(reinterpret_cast<char*>(data), max_size);
}

// NOLINTEND(readability-identifier-naming)
