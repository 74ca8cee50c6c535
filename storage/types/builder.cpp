#include "storage/types/builder.hpp"

namespace mayfly {

Builder::Builder(Key& key, ValueType type, size_t expected) : key_(key), type_(type) {
  if (expected <= kMaxPackedCount || type == ValueType::List) return;
  is_gathering_ = false;
  type == ValueType::SortedSet ? SortedSet(key).make_large(expected)
                               : Members(key, type).make_large(expected);
}

bool Builder::add_to_key(const Member& member) {
  Members members(key_, type_);
  const Members::Slot slot = members.find(member.name);
  if (!slot) members.put(slot, member.value, member.deadline);
  return !slot;
}

bool Builder::add(const Scored& member) {
  if (count_ > 0 && !(highest_ < member)) finish();
  const StoredScore score(member.score);
  if (const Member packed{member.name, score.bytes()}; may_gather(packed)) {
    if (!names_.add(member.name, next_name(packed).data())) return false;
    highest_ = {next_name(packed), member.score};
    gather(packed);
    return true;
  }
  SortedSet set(key_);
  const SortedSet::Slot slot = set.find(member.name);
  if (slot.score) return false;
  member.score > highest_.score ? set.append(member) : set.put(slot, member.score);
  highest_.score = std::max(highest_.score, member.score);
  return true;
}

void Builder::append(const Scored& member) {
  const StoredScore score(member.score);
  const Member packed{member.name, score.bytes()};
  may_gather(packed) ? gather(packed) : SortedSet(key_).append(member);
}

void Builder::finish() {
  is_gathering_ = false;
  if (count_ == 0) return;
  if (type_ == ValueType::List) {
    List(key_).append(run(), count_);
  } else {
    copy_bytes(run(), CountedRun(key_, type_).splice(0, 0, run().size(), count_));
  }
  count_ = 0;
  end_ = bytes_.data();
}

}  // namespace mayfly
