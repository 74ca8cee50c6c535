#pragma once

#include <array>
#include <string>

#include "protocol/output_buffer.hpp"

namespace mayfly::test {

// Empties a buffer as a socket would, and returns what it held.
inline std::string drain(OutputBuffer& buffer) {
  std::string bytes;
  while (!buffer.empty()) {
    std::array<std::string_view, 8> pieces;
    const size_t size_before = bytes.size();
    for (const std::string_view piece : buffer.peek(pieces)) bytes += piece;
    buffer.consume(bytes.size() - size_before);
  }
  return bytes;
}

}  // namespace mayfly::test
