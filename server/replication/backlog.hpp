// The replication stream's history, and its latest bytes: one buffer for all replicas.
//
// Two servers with the same identifier and offset have the same data. A promoted replica also keeps
// its former identifier, up to the offset at which it went its own way.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <string_view>

#include "server/identifiers.hpp"

namespace mayfly {

class Backlog {
 public:
  explicit Backlog(Identifiers& identifiers) : identifiers_(identifiers), id_(identifiers.next()) {}

  const std::string& id() const { return id_; }
  const std::string& former_id() const { return former_id_; }  // Empty if none.
  uint64_t former_end() const { return former_end_; }

  // The offset counts the changes only while it is active.
  bool is_active() const { return is_active_; }
  uint64_t offset() const { return offset_; }
  uint64_t first_held() const { return first_held_; }
  size_t memory_bytes() const { return blocks_.size() * kBlockBytes; }

  // Joins a history, with none of its bytes.
  void start(std::string id, uint64_t offset);

  // Goes on under another identifier, and keeps the present one as the former.
  void branch(std::string id);

  // Nobody can go on from what it has had. It takes a new identifier, and no former one.
  void disown();

  bool can_continue(std::string_view id, uint64_t offset) const;

  void append(std::string_view bytes);

  // Some bytes, unless `from` is offset(). It must be held.
  std::string_view read(uint64_t from) const;

  // Lets go of bytes before this offset.
  void trim(uint64_t from);

 private:
  static constexpr size_t kBlockBytes = size_t{64} * 1024;

  Identifiers& identifiers_;
  std::string id_;
  std::string former_id_;
  uint64_t former_end_ = 0;
  bool is_active_ = false;
  uint64_t offset_ = 0;
  uint64_t first_held_ = 0;
  std::deque<std::unique_ptr<char[]>> blocks_;  // The first starts at first_held_.
};

}  // namespace mayfly
