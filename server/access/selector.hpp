#pragma once

#include <bitset>
#include <optional>
#include <string>
#include <vector>

#include "server/dispatch/command_table.hpp"

namespace mayfly {

// What a request was refused for. A later subject means that it came nearer to being allowed.
struct Denial {
  enum class Subject { Login, Command, Key, Channel, Certificate };

  Subject subject;
  size_t argument = 0;  // The index of the key or channel.

  auto operator<=>(const Denial&) const = default;
};

// One set of permissions: commands, and the keys and channels that they may use.
class Selector {
 public:
  explicit Selector(bool all_channels) : all_channels_(all_channels) {}

  // Throws ConfigError with the cause.
  void apply(std::string_view rule, const CommandTable& table);

  std::optional<Denial> check(const Command& command, Arguments arguments) const;
  bool allows_channel(std::string_view channel, bool is_pattern) const;
  bool reads_key(std::string_view key) const { return allows_key(key, kRead); }
  bool reads_every_key() const { return allows_key(std::nullopt, kRead); }
  bool allows_everything() const { return all_keys_ && all_channels_ && commands_.all(); }

  // As rules that would make it again.
  std::string describe_commands() const;
  std::string describe_keys() const;
  std::string describe_channels() const;
  std::string describe() const;

 private:
  static constexpr unsigned kRead = 1;
  static constexpr unsigned kWritten = 2;

  struct KeyPattern {
    std::string glob;
    unsigned rights;
  };

  void add_key_pattern(std::string_view rule);
  void add_channel(std::string_view glob);
  void apply_to_commands(std::string_view name, bool allows, const CommandTable& table);
  void set_allowed(const Command& command, bool allows);
  bool allows_command(const Command& command, Arguments arguments) const;
  bool allows_key(std::optional<std::string_view> key, unsigned rights) const;

  std::bitset<CommandTable::kCapacity> commands_;
  std::vector<std::pair<const Command*, std::string>> first_arguments_;  // As in "+select|0".
  bool starts_with_all_commands_ = false;
  std::vector<std::string> command_rules_;  // Since then.
  bool all_keys_ = false;
  std::vector<KeyPattern> keys_;
  bool all_channels_;
  std::vector<std::string> channels_;
};

}  // namespace mayfly
