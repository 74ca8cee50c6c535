// What the families that work on strings share.
#pragma once

#include "conf/settings.hpp"
#include "server/clients/client.hpp"
#include "server/dispatch/call.hpp"

namespace mayfly {

// A long string is sent from where it is.
inline void reply_string(Call& call, const Key& key) {
  if (!key) return call.reply.null();
  const std::string_view value = key.string();
  if (!key.is_boxed() || value.size() < ReplyWriter::kMinSharedBytes) [[likely]] {
    return call.reply.bulk(value);
  }
  call.reply.shared_bulk(key.share_string(), value.size());
}

// A log or a primary may have had a higher limit than this server has.
inline uint64_t max_string_size(const Call& call) {
  return call.client.role == Client::Role::Primary ? UINT32_MAX : call.settings.proto_max_bulk_len;
}

// Fails unless a string may reach to `offset + size`.
inline void check_string_size(const Call& call, uint64_t offset, uint64_t size) {
  if (offset + size > max_string_size(call)) {
    fail("ERR string exceeds maximum allowed size (proto-max-bulk-len)");
  }
}

}  // namespace mayfly
