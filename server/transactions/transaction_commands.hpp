#pragma once

#include "server/dispatch/dispatcher.hpp"
#include "server/transactions/watches.hpp"

namespace mayfly {

void add_transaction_commands(CommandTable& table, Dispatcher& dispatcher, Watches& watches);

}  // namespace mayfly
