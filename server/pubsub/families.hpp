#pragma once

#include "server/dispatch/command_table.hpp"
#include "server/pubsub/pubsub.hpp"
#include "server/pubsub/tracking.hpp"

namespace mayfly {

void add_pubsub_commands(CommandTable& table, PubSub& pubsub);

// They are subcommands of CLIENT, which must be in the table.
void add_tracking_commands(CommandTable& table, Tracking& tracking, Clients& clients);

}  // namespace mayfly
