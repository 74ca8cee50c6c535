// What the families that work on strings share.
#pragma once

#include "conf/settings.hpp"
#include "server/dispatch/call.hpp"

namespace mayfly {

inline void reply_string(Call& call, const Key& key) {
  key ? call.reply.bulk(key.string()) : call.reply.null();
}

// Fails unless a string may reach to `offset + size`.
inline void check_string_size(const Call& call, uint64_t offset, uint64_t size) {
  if (offset + size > static_cast<uint64_t>(call.settings.proto_max_bulk_len)) {
    fail("ERR string exceeds maximum allowed size (proto-max-bulk-len)");
  }
}

}  // namespace mayfly
