#pragma once

#include "conf/configuration.hpp"
#include "server/access/users.hpp"

namespace mayfly {

// Carries out `rename-command`, and `user` or `aclfile`, once the table has all its commands.
// Throws ConfigError.
void configure_access(const Configuration& configuration, CommandTable& table, Users& users);

}  // namespace mayfly
