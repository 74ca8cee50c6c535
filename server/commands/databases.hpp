#pragma once

#include "server/commands/arguments.hpp"
#include "server/dispatch/call.hpp"

namespace mayfly {

inline int64_t to_database_index(std::string_view text, std::string_view error = {}) {
  return to_integer_between(text, INT32_MIN, INT32_MAX, error);
}

inline Database& database_at(const Call& call, int64_t index) {
  if (static_cast<size_t>(index) >= call.keyspace.databases().size()) {
    fail("ERR DB index is out of range");
  }
  return call.keyspace.database(index);
}

}  // namespace mayfly
