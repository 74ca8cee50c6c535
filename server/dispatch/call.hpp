#pragma once

#include <string_view>

#include "protocol/reply_writer.hpp"
#include "server/clients/blocked_clients.hpp"
#include "server/dispatch/command.hpp"
#include "server/dispatch/command_error.hpp"
#include "server/effects.hpp"
#include "storage/keyspace.hpp"

namespace mayfly {

struct Settings;

// One execution of a command: all that a data command may use. A command that needs more of the
// server is given that when its row is added.
class Call {
 public:
  Call(const Command& called, Arguments arguments, Client& caller, ReplyWriter& writer,
       Keyspace& all_data, Database& selected, const Settings& in_force, Effects& effects,
       BlockedClients& blocked, bool is_atomic)
      : command(called),
        args(arguments),
        client(caller),
        reply(writer),
        keyspace(all_data),
        database(selected),
        settings(in_force),
        may_block(!is_atomic),
        effects_(effects),
        blocked_(blocked) {}

  const Command& command;
  const Arguments args;  // args[0] is the command's name. Their number fits its arity.
  Client& client;
  ReplyWriter& reply;
  Keyspace& keyspace;
  Database& database;
  const Settings& settings;
  const bool may_block;  // Not within a transaction or a script.

  Gate& gate() const { return keyspace.gate(); }
  WallTime now() const { return gate().now(); }

  // As in Database, but they fail with WRONGTYPE unless the key is missing or has the given type.
  Key read(std::string_view name, ValueType type) const {
    return checked<&Database::read>(name, type);
  }
  Key modify(std::string_view name, ValueType type) const {
    return checked<&Database::modify>(name, type);
  }
  Key glance(std::string_view name, ValueType type) const {
    return checked<&Database::glance>(name, type);
  }
  Key browse(std::string_view name, ValueType type) const {
    return checked<&Database::browse>(name, type);
  }
  Key read_to_write(std::string_view name, ValueType type) const {
    return checked<&Database::read_to_write>(name, type);
  }

  static void check(const Key& key, ValueType type) {
    if (key && key.type() != type) fail_wrong_type();
  }

  // A write that changes data is its own effect, unless it records others. It must, if a replay
  // could go differently. Each part is a string, an integer, a Deadline, or several
  // strings as Arguments.
  template <class... Parts>
  void effect(const Parts&... parts) {
    if (Effects* const effects = begin_effect((width_of(parts) + ...))) (effects->add(parts), ...);
  }

  // For an effect of variable length. Returns where to add() its parts, or null if nobody listens.
  Effects* begin_effect(size_t argument_count) {
    has_own_effects_ = true;
    if (!effects_.is_enabled()) return nullptr;
    effects_.begin(database.index(), argument_count);
    return &effects_;
  }

  // If not, what would go into an effect need not be gathered.
  bool records_effects() const { return effects_.is_enabled(); }

  bool has_foreign_replica() const { return effects_.has_foreign_reader; }

  bool has_own_effects() const { return has_own_effects_; }

  // Stands in for the reply: the command will run again, or time out.
  void block(const Wait& wait) {
    may_block ? blocked_.block(client, wait, args) : reply.null_array();
  }

 private:
  template <Key (Database::*LookUp)(std::string_view)>
  Key checked(std::string_view name, ValueType type) const {
    Key key = (database.*LookUp)(name);
    check(key, type);
    return key;
  }

  template <class Part>
  static size_t width_of(const Part& part) {
    if constexpr (std::convertible_to<Part, Arguments>) return Arguments(part).size();
    return 1;
  }

  Effects& effects_;
  BlockedClients& blocked_;
  bool has_own_effects_ = false;
};

}  // namespace mayfly
