// Makes a collection from nothing, as RESTORE and the commands that store a result do.
//
// Adding to a packed collection searches it and moves it, so building one that way would be
// quadratic. The builder gathers the packed form aside, finds repeated names through a small index,
// and gives it to the key in one piece. Whatever that cannot take goes the usual way from then on,
// except in a list, which takes one such piece after another.
#pragma once

#include <array>

#include "storage/types/list.hpp"
#include "storage/types/members.hpp"
#include "storage/types/packed_names.hpp"
#include "storage/types/sorted_set.hpp"

namespace mayfly {

class Builder {
 public:
  // `key` is missing, and no view of it may be passed in. At least `expected` members will come.
  Builder(Key& key, ValueType type, size_t expected = 0);

  // For a list.
  void push(std::string_view item);

  // For a hash or a set, and for a sorted set. They refuse a name that has come before.
  bool add(const Member& member);
  bool add(const Scored& member);

  // For a new member of a sorted set that sorts after all the others. No add() may follow.
  void append(const Scored& member);

  // The key has the whole collection from here on. It stays missing if that is empty.
  void finish();

 private:
  Packing packing() const { return {.has_value = type_ != ValueType::Set}; }
  std::string_view run() const { return {bytes_.data(), end_}; }
  bool has_room_for(size_t bytes) const { return fits_packed(count_ + 1, run().size() + bytes); }
  bool may_gather(const Member& member);
  std::string_view next_name(const Member& member) const;
  void gather(const Member& member);
  bool add_to_key(const Member& member);

  Key& key_;
  ValueType type_;
  bool is_gathering_ = true;
  size_t count_ = 0;
  Scored highest_{.score = -HUGE_VAL};  // Its name is known only while gathering.
  PackedNames names_;
  std::array<char, kMaxPackedBytes> bytes_;
  char* end_ = bytes_.data();
};

inline void Builder::push(std::string_view item) {
  if (!has_room_for(two_ended_size(item))) [[unlikely]] {
    finish();
    if (!has_room_for(two_ended_size(item))) return List(key_).push(End::Back, item);
  }
  end_ = write_two_ended(end_, item);
  ++count_;
}

[[gnu::always_inline]] inline bool Builder::add(const Member& member) {
  if (member.deadline.is_set()) finish();
  if (!may_gather(member)) return add_to_key(member);
  if (!names_.add(member.name, next_name(member).data())) return false;
  gather(member);
  return true;
}

// Stops gathering if the member does not fit.
inline bool Builder::may_gather(const Member& member) {
  if (is_gathering_ && !has_room_for(packing().size_of(member))) finish();
  return is_gathering_;
}

// Where gather() would put the member's name.
inline std::string_view Builder::next_name(const Member& member) const {
  return {end_ + varint_size(member.name.size()), member.name.size()};
}

inline void Builder::gather(const Member& member) {
  end_ = packing().write(end_, member);
  ++count_;
}

}  // namespace mayfly
