#pragma once

#include "server/dispatch/command_table.hpp"
#include "server/pubsub/pubsub.hpp"
#include "server/pubsub/tracking.hpp"

namespace mayfly {

// A request that publishes is also given to `forward`, for the replicas.
using Forward = std::function<void(std::string_view command, Arguments rest)>;
void add_pubsub_commands(CommandTable& table, PubSub& pubsub, const Forward& forward);

// They are subcommands of CLIENT, which must be in the table.
void add_tracking_commands(CommandTable& table, Tracking& tracking, Clients& clients);

}  // namespace mayfly
