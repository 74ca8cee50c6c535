#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "protocol/glob.hpp"
#include "protocol/reply_writer.hpp"
#include "server/commands/arguments.hpp"

namespace mayfly {

uint64_t to_cursor(std::string_view text);

// The options of SCAN and of its relatives for collections.
struct ScanOptions {
  enum class Subject { Keys, Fields, Members };

  ScanOptions(Options options, Subject subject);

  bool matches(std::string_view name) const { return !pattern || glob_matches(*pattern, name); }

  size_t count = 10;
  std::optional<std::string_view> pattern;
  std::optional<std::string_view> type;  // For keys.
  std::optional<bool> has_deadline;      // For keys.
  bool with_values = true;               // For fields.
};

// Starts a scan's reply. An array of the items must follow.
void reply_cursor(ReplyWriter& reply, uint64_t cursor);

}  // namespace mayfly
