#pragma once

#include "server/dispatch/command_table.hpp"

namespace mayfly {

class Migrator;
class Persistence;
class Snapshots;

void add_save_commands(CommandTable& table, Persistence& persistence, const Snapshots& snapshots);
void add_transfer_commands(CommandTable& table, Migrator& migrator);

}  // namespace mayfly
