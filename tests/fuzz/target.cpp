#include "fuzz/target.hpp"

#include <ranges>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name.
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace mayfly::test {

std::string mutate_bytes(std::string bytes) {
  constexpr size_t kMaxGrowth = 64;
  const size_t size = bytes.size();
  bytes.resize(size + kMaxGrowth);
  bytes.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(bytes.data()), size, bytes.size()));
  return bytes;
}

std::string random_bytes(Dice& dice, size_t count) {
  std::string bytes(count, '\0');
  for (char& byte : bytes) byte = static_cast<char>(dice.below(256));
  return bytes;
}

std::string random_integer(Dice& dice) {
  if (!dice.one_in(4)) return between(-2, 10)(dice);
  constexpr int kWidths[] = {6, 7, 8, 10, 15, 16, 24, 31, 32, 48, 53, 62, 63, 63, 63, 64};
  const __int128 edge = (__int128{1} << pick(dice, kWidths)) + 1 - dice.below(4);
  return fmt::format("{}", dice.one_in(3) ? -edge : edge);
}

std::string random_double(Dice& dice) {
  constexpr std::string_view kEdges[] = {"0.001", "0.5",  "-1.5", "-0",     "85.05112878",
                                         "-180",  "1e15", "1e19", "1e308",  "5e-324",
                                         "inf",   "-inf", "nan",  "1e4932", "0x1p63"};
  return dice.one_in(2) ? random_integer(dice) : std::string(pick(dice, kEdges));
}

std::vector<std::string> split_files(std::string_view input) {
  return std::views::split(input, kNextFile) | std::ranges::to<std::vector<std::string>>();
}

}  // namespace mayfly::test
