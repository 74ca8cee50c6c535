#include "bench/request_batch.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <optional>

#include <fmt/format.h>

#include "protocol/words.hpp"

namespace mayfly::bench {
namespace {

constexpr size_t kDigits = 10;
constexpr uint64_t kLeap = 2'654'435'761;  // A prime above every bound.
constexpr uint64_t kSmallestNumber = 1'000'000'000;

constexpr auto kFourDigits = [] {
  std::array<std::array<char, 4>, 10'000> table{};
  for (size_t number = 0; number < table.size(); ++number) {
    for (size_t place = 4, rest = number; place-- > 0; rest /= 10) {
      table[number][place] = static_cast<char>('0' + rest % 10);
    }
  }
  return table;
}();

void write_digits(char* destination, uint64_t number) {
  std::memcpy(destination, &kFourDigits[number / 100'000'000 % 100][2], 2);
  std::memcpy(destination + 2, &kFourDigits[number / 10'000 % 10'000], 4);
  std::memcpy(destination + 6, &kFourDigits[number % 10'000], 4);
}

// Key k is drawn 1/k^skew as often as the first.
std::vector<uint32_t> draw_by_zipf(Population population) {
  std::vector<double> weights(population.keys);
  double rank = 0;
  std::ranges::generate(weights, [&] { return std::pow(++rank, -population.skew); });
  std::discrete_distribution<uint32_t> distribution(weights.begin(), weights.end());
  std::mt19937_64 random(1);
  std::vector<uint32_t> keys(4 * population.keys);
  std::ranges::generate(keys, [&] { return distribution(random); });
  return keys;
}

}  // namespace

RequestBatch::RequestBatch(std::span<const std::string> templates, size_t passes,
                           Population population, Order order)
    : population_(population), order_(order) {
  if (population.skew != 0 && order == Order::Random) skewed_keys_ = draw_by_zipf(population);
  for (const std::string& request : templates) {
    const std::vector<std::string> arguments = split_words(request).value();
    bytes_ += fmt::format("*{}\r\n", arguments.size());
    for (const std::string& argument : arguments) encode_argument(argument);
  }
  pass_bytes_ = bytes_.size();
  for (size_t pass = 1; pass < passes; ++pass) bytes_.append(bytes_, 0, pass_bytes_);
}

void RequestBatch::encode_argument(std::string_view argument) {
  struct Placeholder {
    std::string_view name;
    std::string_view text;
    std::optional<Source> digits;
  };
  static constexpr std::array<Placeholder, 7> kPlaceholders{{
      {"{key}", "key:", Source::Key},
      {"{member}", "member:", Source::Member},
      {"{index}", "", Source::Member},
      {"{new-key}", "new:", Source::NewKey},
      {"{any-key}", "key:", Source::AnyKey},
      {"{number}", "", Source::Number},
      {"{value}", "abcdefghijklmnopqrstuvwxyzABCDEF", std::nullopt},
  }};
  static_assert(kPlaceholders.back().text.size() == kValueBytes);

  std::string text;
  std::vector<Slot> slots;
  for (size_t brace = 0; (brace = argument.find('{')) != std::string_view::npos;) {
    text += argument.substr(0, brace);
    argument.remove_prefix(brace);
    const auto* placeholder = std::ranges::find_if(
        kPlaceholders, [&](const Placeholder& known) { return argument.starts_with(known.name); });
    if (placeholder == kPlaceholders.end()) {
      text += argument.front();
      argument.remove_prefix(1);
      continue;
    }
    argument.remove_prefix(placeholder->name.size());
    text += placeholder->text;
    if (placeholder->digits) {
      slots.push_back({text.size(), *placeholder->digits});
      text.append(kDigits, '0');
    }
  }
  text += argument;

  bytes_ += fmt::format("${}\r\n", text.size());
  for (const Slot& slot : slots) slots_.push_back({bytes_.size() + slot.offset, slot.source});
  bytes_ += text + "\r\n";
}

// The random draw scales the high half of a linear congruential generator, which is plenty for
// bounds below 2^32 and costs two multiplications.
uint64_t RequestBatch::random(uint64_t bound) {
  random_state_ = random_state_ * 6364136223846793005U + 1442695040888963407U;
  return ((random_state_ >> 32) * bound) >> 32;
}

uint64_t RequestBatch::draw(uint64_t bound, uint64_t position) {
  if (order_ == Order::Random) return random(bound);
  return (order_ == Order::Shuffled ? position * kLeap : position) % bound;
}

uint64_t RequestBatch::draw_key(uint64_t position) {
  return population_.first_key + (skewed_keys_.empty()
                                      ? draw(population_.keys, position)
                                      : skewed_keys_[position % skewed_keys_.size()]);
}

std::string_view RequestBatch::next(size_t passes) {
  for (size_t pass = 0; pass < passes; ++pass, ++passes_made_) {
    // In ascending order, every key gets the first member before any gets the second.
    const uint64_t key = draw_key(passes_made_);
    const uint64_t lap = passes_made_ / population_.keys;
    const uint64_t member = draw(population_.members, order_ == Order::Shuffled ? lap + key : lap);
    const auto number_for = [&](Source source) -> uint64_t {
      switch (source) {
        case Source::Key: return key;
        case Source::Member: return member;
        case Source::NewKey: return passes_made_;
        case Source::AnyKey:
          return order_ == Order::Shuffled ? random(population_.keys) : draw_key(any_keys_made_++);
        case Source::Number: break;
      }
      return kSmallestNumber +
             (order_ == Order::Ascending ? passes_made_ : random(kSmallestNumber));
    };
    char* const start = bytes_.data() + pass * pass_bytes_;
    for (const Slot& slot : slots_) write_digits(start + slot.offset, number_for(slot.source));
  }
  return {bytes_.data(), passes * pass_bytes_};
}

}  // namespace mayfly::bench
