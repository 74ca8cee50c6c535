#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace mayfly::bench {

// The server does not have a command that it was sent.
class UnknownCommand : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// How a workload's commands say that they did not find what they were meant to.
struct Misses {
  bool nulls_expected = false;
  std::string_view integer;  // Such as "0" from EXISTS, or "-2" from TTL.
};

// Counts the replies in a RESP2 or RESP3 stream, without building or copying them. Nesting needs no
// stack: an aggregate just adds its elements to those that the current reply still owes.
class ReplyScanner {
 public:
  explicit ReplyScanner(Misses misses) : misses_(misses) {}

  // Returns how many replies `bytes` completes. Throws on an error or a miss, at any depth.
  size_t feed(std::string_view bytes);

 private:
  // `line` runs from the type marker to the LF.
  void take_line(std::string_view line);

  Misses misses_;
  std::string partial_line_;
  uint64_t bytes_to_skip_ = 0;
  uint64_t elements_owed_ = 1;
};

}  // namespace mayfly::bench
