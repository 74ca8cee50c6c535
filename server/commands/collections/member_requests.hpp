// The arguments of the commands that name members after `FIELDS count` or `MEMBERS count`. Redis
// reads them in three ways, each with its own errors.
#pragma once

#include <optional>

#include "server/commands/lifetime.hpp"

namespace mayfly {

// `key FIELDS count field...`, and nothing else.
Arguments to_member_names(Arguments arguments, ValueType type);

// The HEXPIRE family, whose condition may stand before or after the names.
struct MemberExpiryRequest {
  MemberExpiryRequest(const Call& call, ValueType type, TimeFormat format);

  Deadline deadline;
  ExpireCondition condition;
  Arguments names;
};

// HGETEX and HSETEX, whose options come in any order.
struct FieldAccessRequest {
  enum class Kind { Get, Set };

  FieldAccessRequest(const Call& call, Kind kind);

  Deadline deadline;
  bool has_keyword = false;        // PERSIST or KEEPTTL
  std::optional<bool> must_exist;  // FXX or FNX
  Arguments fields;                // For HSETEX, each followed by its value.
};

}  // namespace mayfly
