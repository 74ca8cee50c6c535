// What the families that work on sorted sets share.
#pragma once

#include "server/commands/collections/collections.hpp"
#include "storage/types/sorted_set.hpp"

namespace mayfly {

// One of the items that begin_items() has announced.
inline void reply_member(ReplyWriter& reply, const Scored& member, bool with_score) {
  if (with_score) begin_pair(reply);
  reply.bulk(member.name);
  if (with_score) reply.decimal(member.score);
}

}  // namespace mayfly
