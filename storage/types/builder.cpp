#include "storage/types/builder.hpp"

#include "storage/arena.hpp"
#include "storage/types/list.hpp"

namespace mayfly {

Builder::Builder(Key& key, ValueType type, size_t expected) : key_(key), type_(type) {
  if (expected <= kMaxPackedCount || type == ValueType::List) return;
  is_gathering_ = false;
  type == ValueType::SortedSet ? SortedSet(key).make_large(expected)
                               : Members(key, type).make_large(expected);
}

void Builder::push(std::string_view item) {
  if (!may_gather(two_ended_size(item))) return List(key_).push(End::Back, item);
  end_ = write_two_ended(end_, item);
  ++count_;
}

bool Builder::add(const Member& member) {
  const bool has_value = type_ == ValueType::Hash;
  if (member.deadline.is_set()) finish();
  if (may_gather(packed_size(member.name) + (has_value ? packed_size(member.value) : 0))) {
    if (!note_name(member.name)) return false;
    end_ = write_packed(end_, member.name);
    if (has_value) end_ = write_packed(end_, member.value);
    ++count_;
    return true;
  }
  Members members(key_, type_);
  const Members::Slot slot = members.find(member.name);
  if (!slot) members.put(slot, member.value, member.deadline);
  return !slot;
}

bool Builder::add(const Scored& member) {
  if (count_ > 0 && is_gathering_ && !(highest_ < member)) finish();
  if (may_gather(packed_size(member.name) + 1 + sizeof(double))) {
    if (!note_name(member.name)) return false;
    append(member);
    return true;
  }
  SortedSet set(key_);
  const SortedSet::Slot slot = set.find(member.name);
  if (slot.score) return false;
  member.score > highest_.score ? append(member) : set.put(slot, member.score);
  return true;
}

void Builder::append(const Scored& member) {
  highest_.score = member.score;
  const StoredScore score(member.score);
  if (!may_gather(packed_size(member.name) + packed_size(score.bytes()))) {
    return SortedSet(key_).append(member);
  }
  end_ = write_packed(end_, member.name);
  highest_.name = {end_ - member.name.size(), end_};
  end_ = write_packed(end_, score.bytes());
  ++count_;
}

void Builder::finish() {
  if (!std::exchange(is_gathering_, false) || count_ == 0) return;
  const std::string_view run(bytes_.data(), end_);
  copy_bytes(run, CountedRun(key_, type_).splice(0, 0, run.size(), count_));
}

// Stops gathering if another member of this size does not fit.
bool Builder::may_gather(size_t bytes) {
  if (is_gathering_ && !fits_packed(count_ + 1, end_ - bytes_.data() + bytes)) finish();
  return is_gathering_;
}

// For the name that is written next. Says whether it is new.
bool Builder::note_name(std::string_view name) {
  for (uint64_t probe = key_.arena().hash(name);; ++probe) {
    uint16_t& offset = name_offsets_[probe % name_offsets_.size()];
    if (offset == 0) {
      offset = static_cast<uint16_t>(end_ - bytes_.data() + 1);
      return true;
    }
    if (same_bytes(PackedReader({&bytes_[offset - 1], end_}).item(), name)) return false;
  }
}

}  // namespace mayfly
