#include "server/replication/backlog.hpp"

#include <utility>

namespace mayfly {

void Backlog::start(std::string id, uint64_t offset) {
  id_ = std::move(id);
  former_id_.clear();
  is_active_ = true;
  first_held_ = offset_ = offset;
  blocks_.clear();
}

void Backlog::branch(std::string id) {
  former_id_ = std::exchange(id_, std::move(id));
  former_end_ = offset_;
}

void Backlog::disown() {
  start(identifiers_.next(), offset_);
  is_active_ = false;
}

bool Backlog::can_continue(std::string_view id, uint64_t offset) const {
  const bool is_shared = id == id_ || (id == former_id_ && !id.empty() && offset <= former_end_);
  return is_active_ && is_shared && offset >= first_held_ && offset <= offset_;
}

void Backlog::append(std::string_view bytes) {
  while (!bytes.empty()) {
    const size_t used = (offset_ - first_held_) % kBlockBytes;
    if (used == 0) blocks_.push_back(std::make_unique_for_overwrite<char[]>(kBlockBytes));
    const size_t count = bytes.copy(&blocks_.back()[used], kBlockBytes - used);
    bytes.remove_prefix(count);
    offset_ += count;
  }
}

std::string_view Backlog::read(uint64_t from) const {
  if (from == offset_) return {};
  const size_t start = (from - first_held_) % kBlockBytes;
  return {&blocks_[(from - first_held_) / kBlockBytes][start],
          std::min(kBlockBytes - start, offset_ - from)};
}

void Backlog::trim(uint64_t from) {
  for (; first_held_ + kBlockBytes <= from; first_held_ += kBlockBytes) blocks_.pop_front();
}

}  // namespace mayfly
