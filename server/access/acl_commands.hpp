#pragma once

#include "server/access/access.hpp"
#include "server/clients/clients.hpp"
#include "server/pubsub/pubsub.hpp"

namespace mayfly {

void add_acl_commands(CommandTable& table, Access& access, Clients& clients, const PubSub& pubsub);

}  // namespace mayfly
