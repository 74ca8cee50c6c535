#include "bench/reply_scanner.hpp"

#include <algorithm>

namespace mayfly::bench {
namespace {

uint64_t length_of(std::string_view digits) {
  uint64_t length = 0;
  for (const char digit : digits) length = length * 10 + (digit - '0');
  return length;
}

[[noreturn]] void reject(std::string_view reply) {
  if (reply.starts_with("-ERR unknown command")) throw UnknownCommand(std::string(reply));
  throw std::runtime_error("unexpected reply " + std::string(reply));
}

}  // namespace

inline void ReplyScanner::take_line(std::string_view line) {
  if (line.size() < 3) reject(line);
  line.remove_suffix(2);
  const char type = line.front();
  const std::string_view text = line.substr(1);
  --elements_owed_;

  if (type == '_' || ((type == '$' || type == '*') && text.starts_with('-'))) {
    if (!misses_.nulls_expected) reject(line);
    return;
  }
  switch (type) {
    case '$':
    case '=': bytes_to_skip_ = length_of(text) + 2; break;
    case '*':
    case '~':
    case '>': elements_owed_ += length_of(text); break;
    case '%': elements_owed_ += 2 * length_of(text); break;
    case ':':
      if (text == misses_.integer) reject(line);
      break;
    case '+':
    case ',':
    case '#':
    case '(': break;
    default: reject(line);
  }
}

size_t ReplyScanner::feed(std::string_view bytes) {
  size_t replies = 0;
  while (!bytes.empty()) {
    if (bytes_to_skip_ == 0) {
      // Lines are a few bytes long, so a loop beats the call to memchr.
      size_t size = 0;
      while (size < bytes.size() && bytes[size] != '\n') ++size;
      if (size++ == bytes.size()) {
        partial_line_ += bytes;
        break;
      }
      std::string_view line = bytes.substr(0, size);
      if (!partial_line_.empty()) line = partial_line_ += line;
      take_line(line);
      partial_line_.clear();
      bytes.remove_prefix(size);
    }
    const size_t skipped = std::min<uint64_t>(bytes_to_skip_, bytes.size());
    bytes.remove_prefix(skipped);
    bytes_to_skip_ -= skipped;
    if (elements_owed_ == 0 && bytes_to_skip_ == 0) {
      ++replies;
      elements_owed_ = 1;
    }
  }
  return replies;
}

}  // namespace mayfly::bench
