#pragma once

#include <array>
#include <deque>
#include <initializer_list>
#include <string_view>
#include <unordered_map>

#include "server/dispatch/command.hpp"

namespace mayfly {

// Every command, by name in any letter case.
class CommandTable {
 public:
  static constexpr size_t kCapacity = 512;

  void add(Group group, std::initializer_list<CommandRow> rows);

  // Changes what requests call a top-level command. No request can name one that is called "".
  void rename(Command& command, std::string_view name);

  // In the order of adding, subcommands included.
  std::deque<Command>& all() { return commands_; }
  const std::deque<Command>& all() const { return commands_; }

  // Finds a top-level command, or a "parent|child", by its own name.
  Command* find(std::string_view name) const;

  // The command or subcommand that a request names. Null if there is none.
  Command* resolve(Arguments arguments) const {
    Command* const command = find_top_level(arguments[0]);
    if (command == nullptr || command->subcommands.empty() || arguments.size() == 1) [[likely]] {
      return command;
    }
    return find_subcommand(*command, arguments[1]);
  }

  // The same for a log or a primary, which may call a renamed command by either name.
  Command* resolve_recorded(Arguments arguments) const;

  Command* find_top_level(std::string_view name) const;

  // Holds a text that was made for a row, which only views it.
  std::string_view keep(std::string text) { return texts_.emplace_back(std::move(text)); }

 private:
  // Open addressing, and far larger than the number of commands, so that nearly every search ends
  // at its first slot.
  static constexpr unsigned kSlotBits = 11;

  struct Slot {
    uint64_t signature = 0;
    uint32_t size = 0;
    bool is_decisive = false;  // No other name of the same length has this signature.
    Command* command = nullptr;
  };

  void enter(Command& command);
  static size_t first_slot(uint64_t signature);
  static Command* find_subcommand(const Command& parent, std::string_view name);

  std::deque<std::string> texts_;
  std::deque<Command> commands_;
  std::unordered_map<std::string_view, Command*> by_name_;
  std::array<Slot, size_t{1} << kSlotBits> slots_;
};

}  // namespace mayfly
