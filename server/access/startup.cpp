#include "server/access/startup.hpp"

#include "server/dispatch/unknown_command.hpp"

namespace mayfly {
namespace {

// The new name is a secret, so no error repeats it.
void rename_command(const Statement& statement, CommandTable& table) {
  const auto refuse = [&](const std::string& cause) {
    throw ConfigError(statement.origin.text() + ": rename-command: " + cause);
  };
  if (statement.words.size() != 2) refuse("it takes a command and a new name, which may be \"\"");
  const std::string& old_name = statement.words[0];
  Command* const command = table.find_top_level(old_name);
  if (command == nullptr && omitted_feature(old_name)) return;
  if (command == nullptr) refuse("there is no such command");
  if (table.find_top_level(statement.words[1]) != nullptr) refuse("the new name is taken");
  table.rename(*command, statement.words[1]);
}

}  // namespace

void configure_access(const Configuration& configuration, CommandTable& table, Users& users) {
  for (const Statement& statement : configuration.orders("rename-command")) {
    rename_command(statement, table);
  }
  const std::vector<Statement> statements = configuration.orders("user");
  if (configuration.settings().aclfile.empty()) return users.load(statements);
  if (!statements.empty()) {
    throw ConfigError(statements.front().origin.text() +
                      ": user: with `aclfile`, all users belong in that file");
  }
  users.load_file();
}

}  // namespace mayfly
