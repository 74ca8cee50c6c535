#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "protocol/output_buffer.hpp"

namespace mayfly {

// Gathers the snapshot that a primary sends. It is kept in memory, so a replica needs no disk, and
// is not loaded until it is whole.
class SnapshotReceiver {
 public:
  // `header` is "$" and a length, or "$EOF:" and the mark that will follow the last byte. Throws
  // DataError.
  explicit SnapshotReceiver(std::string_view header);

  // Returns how many of the bytes were its own.
  size_t take(std::string_view bytes);
  bool is_whole() const;

  // Needs is_whole() to leave out the mark.
  uint64_t size() const { return received_ - (is_whole() ? mark_.size() : 0); }
  std::optional<uint64_t> declared_size() const { return declared_size_; }

  // The next piece, which takes the place of the last in memory.
  std::string_view next_piece();

 private:
  std::optional<uint64_t> declared_size_;
  std::string mark_;
  std::string tail_;
  uint64_t received_ = 0;
  OutputBuffer bytes_;
  std::string_view piece_;
};

}  // namespace mayfly
