#pragma once

#include "server/commands/arguments.hpp"
#include "server/commands/strings.hpp"

namespace mayfly {

// The position of a bit that a string may hold. `text` counts in steps of `unit` bits.
inline uint64_t to_bit_offset(const Call& call, std::string_view text, int64_t unit = 1) {
  constexpr std::string_view kInvalid = "ERR bit offset is not an integer or out of range";
  int64_t offset = 0;
  if (__builtin_mul_overflow(to_integer(text, kInvalid), unit, &offset) || offset < 0 ||
      static_cast<uint64_t>(offset) / 8 >= max_string_size(call)) {
    fail("{}", kInvalid);
  }
  return offset;
}

}  // namespace mayfly
