// A command's row, in the shapes that COMMAND replies with.
#pragma once

#include "protocol/reply_writer.hpp"
#include "server/dispatch/command.hpp"

namespace mayfly {

void reply_command_info(ReplyWriter& reply, const Command& command);
void reply_command_docs(ReplyWriter& reply, const Command& command);
void reply_key_flags(ReplyWriter& reply, KeyFlags flags);

}  // namespace mayfly
