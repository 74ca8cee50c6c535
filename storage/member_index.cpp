#include "storage/member_index.hpp"

#include <algorithm>

namespace mayfly {

void MemberIndex::watch(std::string_view name, Deadline deadline) {
  const uint64_t hash = names_.hash(name);
  if (Entry* const entry = names_.find(name, hash); entry == nullptr) {
    names_.insert(name, hash, {.deadline = deadline});
  } else if (deadline < entry->deadline()) {
    names_.reshape(*entry, hash, {.deadline = deadline}, 0);
  }
}

void MemberIndex::forget(std::string_view name) {
  const uint64_t hash = names_.hash(name);
  if (Entry* const entry = names_.find(name, hash)) names_.erase(*entry, hash);
}

std::optional<std::string> MemberIndex::draw_due(WallTime now) {
  if (!due_.empty() || names_.size() == 0) return take_swept();
  const Entry& entry = names_.random_expiring_entry();
  if (!entry.deadline().has_passed(now)) return std::nullopt;
  std::string name(entry.key());
  forget(name);
  return name;
}

std::optional<std::string> MemberIndex::next_due(WallTime now) {
  if (due_.empty() && earliest().has_passed(now)) {
    names_.sweep(now, [&](const Entry& entry) {
      due_.emplace_back(entry.key());
      return true;
    });
  }
  return take_swept();
}

std::optional<std::string> MemberIndex::take_earliest(WallTime now) {
  if (const Entry* const entry = due_.empty() ? names_.refine_earliest(now) : nullptr) {
    forget(due_.emplace_back(entry->key()));
  }
  return take_swept();
}

std::optional<std::string> MemberIndex::find_if(
    FunctionRef<bool(std::string_view)> condition) const {
  if (const auto swept = std::ranges::find_if(due_, condition); swept != due_.end()) return *swept;
  std::optional<std::string> found;
  const auto consider = [&](const Entry& entry) {
    if (!found && condition(entry.key())) found = entry.key();
  };
  uint64_t cursor = 0;
  do cursor = names_.scan_due(cursor, Deadline::never(), consider);
  while (!found && cursor != 0);
  return found;
}

std::optional<std::string> MemberIndex::take_swept() {
  if (due_.empty()) return std::nullopt;
  std::string name = std::move(due_.back());
  due_.pop_back();
  return name;
}

}  // namespace mayfly
