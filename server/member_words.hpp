#pragma once

#include <string_view>

#include "storage/change.hpp"

namespace mayfly {

// What commands and events call the deadlines of members, in one type of collection.
struct MemberWords {
  std::string_view keyword;  // Before the count of names.
  std::string_view noun;

  std::string_view expire_command;
  std::string_view persist_command;
  std::string_view delete_command;

  Event expire_event;
  Event persist_event;
  Event delete_event;
  Event expired_event;
};

// Needs a hash, a set or a sorted set.
constexpr MemberWords member_words(ValueType type) {
  if (type == ValueType::Hash) {
    return {"FIELDS",  "field",    "HPEXPIREAT", "HPERSIST", "HDEL",
            "hexpire", "hpersist", "hdel",       "hexpired"};
  }
  if (type == ValueType::Set) {
    return {"MEMBERS", "member",   "SPEXPIREAT", "SPERSIST", "SREM",
            "sexpire", "spersist", "srem",       "sexpired"};
  }
  return {"MEMBERS", "member",   "ZPEXPIREAT", "ZPERSIST", "ZREM",
          "zexpire", "zpersist", "zrem",       "zexpired"};
}

}  // namespace mayfly
