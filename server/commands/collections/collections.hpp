// What the families of hashes, lists, sets and sorted sets share.
#pragma once

#include <optional>

#include "server/commands/arguments.hpp"
#include "server/dispatch/call.hpp"
#include "storage/types/ranks.hpp"

namespace mayfly {

inline constexpr ValueType kHash = ValueType::Hash;
inline constexpr ValueType kList = ValueType::List;
inline constexpr ValueType kSet = ValueType::Set;
inline constexpr ValueType kSortedSet = ValueType::SortedSet;

inline constexpr CommandFlags kQuickRead = kReadOnly | kFast;
inline constexpr CommandFlags kQuickWrite = kWrite | kFast;
inline constexpr CommandFlags kQuickGrowth = kWrite | kDenyOom | kFast;
inline constexpr KeySpec kLookedAt = key_at(1, kRO);
inline constexpr KeySpec kReadFrom = key_at(1, kRO | kAccess);
inline constexpr KeySpec kAddedTo = key_at(1, kRW | kInsert);
inline constexpr KeySpec kUpdated = key_at(1, kRW | kUpdate);
inline constexpr KeySpec kReadAndUpdated = key_at(1, kRW | kAccess | kUpdate);
inline constexpr KeySpec kDeletedFrom = key_at(1, kRW | kDelete);
inline constexpr KeySpec kTakenFrom = key_at(1, kRW | kAccess | kDelete);
inline constexpr KeySpec kOverwritten = key_at(1, kOW | kUpdate);

// The ranks from `start` to `stop`, both included, of which a negative one counts from the end.
inline Ranks clamp_ranks(int64_t start, int64_t stop, size_t size) {
  const auto length = static_cast<int64_t>(size);
  start = std::max<int64_t>(start < 0 ? start + length : start, 0);
  stop = std::min(stop < 0 ? stop + length : stop, length - 1);
  if (start > stop) return {};
  return {static_cast<size_t>(start), static_cast<size_t>(stop - start + 1)};
}

inline size_t to_count(std::string_view text,
                       std::string_view error = "ERR value is out of range, must be positive") {
  return to_integer_between(text, 0, INT64_MAX, error);
}

// Starts an array of `count` items. RESP3 has an array for each pair, and RESP2 has them all flat.
inline void begin_items(ReplyWriter& reply, size_t count, bool paired) {
  reply.array(paired && !reply.is_resp3() ? 2 * count : count);
}
inline void begin_pair(ReplyWriter& reply) {
  if (reply.is_resp3()) reply.array(2);
}

// The `count [KEYWORD]` of HRANDFIELD and ZRANDMEMBER.
struct PickRequest {
  PickRequest(Arguments arguments, std::string_view keyword);

  void check_size(const Call& call, const Key& key, size_t member_count) const;

  int64_t count;
  bool paired;
};

// The `numkeys key... <FIRST | SECOND> [COUNT count]` of LMPOP and ZMPOP.
struct MultiPopRequest {
  MultiPopRequest(Arguments arguments, std::string_view first, std::string_view second);

  Arguments keys;
  bool chose_first;
  size_t count = 1;
};

// The first of the keys that exists, to be written.
std::optional<Key> first_existing(const Call& call, Arguments names, ValueType type);

}  // namespace mayfly
