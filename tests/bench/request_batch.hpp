// Requests that are encoded once, and then only have their digits rewritten.
//
// A template is a command with spaces between its arguments. These placeholders stand for text of
// a fixed width, anywhere in an argument:
//
//   {key}      "key:" and 10 digits, the same in all templates of one pass over them
//   {member}   "member:" and 10 digits, likewise
//   {index}    the digits of {member} alone
//   {new-key}  "new:" and 10 digits that count the passes, so that no key comes twice
//   {any-key}  as {key}, but drawn anew at each use
//   {number}   a 10-digit integer, drawn anew at each use
//   {value}    32 bytes that never change
#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mayfly::bench {

inline constexpr size_t kKeyBytes = 14;
inline constexpr size_t kMemberBytes = 17;
inline constexpr size_t kValueBytes = 32;

// The indexes that keys and members are drawn from.
struct Population {
  uint64_t keys = 1;
  uint64_t members = 1;
  uint64_t first_key = 0;
  double skew = 0;  // If not 0, random draws of keys follow Zipf's law with this exponent.
};

// Ascending draws count upwards and wrap around. Shuffled ones also visit every key before any
// comes again, and every pair of key and member before any pair does, but in leaps.
enum class Order { Random, Ascending, Shuffled };

class RequestBatch {
 public:
  RequestBatch(std::span<const std::string> templates, size_t passes, Population population,
               Order order);

  // The next `passes` passes, at most as many as the batch has. Valid until the next call.
  std::string_view next(size_t passes);

 private:
  enum class Source { Key, Member, NewKey, AnyKey, Number };

  // Where digits go, from the start of a pass.
  struct Slot {
    size_t offset;
    Source source;
  };

  void encode_argument(std::string_view argument);
  uint64_t random(uint64_t bound);
  uint64_t draw(uint64_t bound, uint64_t position);
  uint64_t draw_key(uint64_t position);

  Population population_;
  Order order_;
  std::string bytes_;
  std::vector<Slot> slots_;
  std::vector<uint32_t> skewed_keys_;  // Drawn beforehand, since each draw is slow.
  size_t pass_bytes_ = 0;
  uint64_t passes_made_ = 0;
  uint64_t any_keys_made_ = 0;
  uint64_t random_state_ = std::random_device()();  // Or a later round would rewrite equal values.
};

}  // namespace mayfly::bench
