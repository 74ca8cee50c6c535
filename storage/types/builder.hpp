// Makes a collection from nothing, as RESTORE and the commands that store a result do.
//
// Adding to a packed collection searches it and moves it, so building one that way would be
// quadratic. The builder gathers the packed form aside, finds repeated names through a small index,
// and gives it to the key in one piece. Whatever that cannot take goes the usual way from then on.
#pragma once

#include <array>

#include "storage/types/members.hpp"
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

  // For a new member of a sorted set that sorts after all the others.
  void append(const Scored& member);

  // The key has the whole collection from here on. It stays missing if that is empty.
  void finish();

 private:
  bool may_gather(size_t bytes);
  bool note_name(std::string_view name);

  Key& key_;
  ValueType type_;
  bool is_gathering_ = true;
  size_t count_ = 0;
  Scored highest_{.score = -HUGE_VAL};  // Its name is known only while gathering.
  std::array<uint16_t, 2 * kMaxPackedCount> name_offsets_{};  // Plus one, by open addressing.
  std::array<char, kMaxPackedBytes> bytes_;
  char* end_ = bytes_.data();
};

}  // namespace mayfly
