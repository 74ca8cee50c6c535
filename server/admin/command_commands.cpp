#include <functional>

#include "protocol/glob.hpp"
#include "server/admin/command_facts.hpp"
#include "server/admin/families.hpp"
#include "server/commands/arguments.hpp"
#include "server/dispatch/call.hpp"
#include "server/dispatch/usage.hpp"

namespace mayfly {
namespace {

using Commands = std::vector<const Command*>;

Commands top_level(const CommandTable& table) {
  Commands commands;
  for (const Command& command : table.all()) {
    if (!command.called.empty()) commands.push_back(&command);
  }
  return commands;
}

// Those that the call names, with null for an unknown one, or else all.
Commands named(const CommandTable& table, const Call& call) {
  if (call.args.size() <= 2) return top_level(table);
  Commands commands;
  for (const std::string_view name : call.args.subspan(2)) commands.push_back(table.find(name));
  return commands;
}

void describe_commands(const CommandTable& table, Call& call) {
  const Commands commands = named(table, call);
  call.reply.array(commands.size());
  for (const Command* command : commands) {
    command != nullptr ? reply_command_info(call.reply, *command) : call.reply.null();
  }
}

void docs(const CommandTable& table, Call& call) {
  Commands commands = named(table, call);
  std::erase(commands, nullptr);
  call.reply.map(commands.size());
  for (const Command* command : commands) reply_command_docs(call.reply, *command);
}

void count(const CommandTable& table, Call& call) {
  call.reply.integer(top_level(table).size());
}

std::function<bool(const Command&)> list_filter(Options options) {
  if (options.done()) return [](const Command& /*command*/) { return true; };
  if (options.rest().size() != 3 || !options.take("FILTERBY")) fail_syntax();
  if (options.take("MODULE")) return [](const Command& /*command*/) { return false; };
  if (options.take("ACLCAT")) {
    return [category = find_category(options.next())](const Command& command) {
      return category && command.categories.has(*category);
    };
  }
  if (!options.take("PATTERN")) fail_syntax();
  return [pattern = options.next()](const Command& command) {
    return glob_matches(pattern, command.name, LetterCase::Ignored);
  };
}

void list_commands(const CommandTable& table, Call& call) {
  const auto passes = list_filter(Options(call.args, 2));
  std::vector<std::string_view> names;
  for (const Command& command : table.all()) {
    if (passes(command)) names.push_back(command.name);
  }
  call.reply.bulk_array(names);
}

template <bool WithFlags>
void getkeys(const CommandTable& table, Call& call) {
  const Arguments request = call.args.subspan(2);
  const Command* const command = table.resolve(request);
  if (command == nullptr) fail("ERR Invalid command specified");
  if (command->keys.empty()) fail("ERR The command has no key arguments");
  if (!command->accepts(request.size())) {
    fail("ERR Invalid number of arguments specified for command");
  }

  std::vector<std::pair<std::string_view, KeyFlags>> keys;
  command->for_each_key(request, [&](size_t index, const KeySpec& spec) {
    keys.emplace_back(request[index], spec.flags_in(request));
  });
  if (keys.empty() && !command->has(kNoMandatoryKeys)) {
    fail("ERR Invalid arguments specified for command");
  }
  call.reply.array(keys.size());
  for (const auto& [name, flags] : keys) {
    if (WithFlags) call.reply.array(2);
    call.reply.bulk(name);
    if (WithFlags) reply_key_flags(call.reply, flags);
  }
}

}  // namespace

void add_command_commands(CommandTable& table) {
  constexpr Categories kForClients = {Category::Connection};
  const auto on_table = [&](auto handler) { return std::bind_front(handler, std::cref(table)); };
  CommandRow help = help_row("command|help", "5.0.0");
  help.categories = kForClients;
  // clang-format off
  table.add(Group::Server, {
    {.name = "command", .arity = -1, .flags = kAnyTime, .categories = kForClients,
     .tips = kVaryingOrder, .since = "2.8.13", .summary = "The same as COMMAND INFO.",
     .handler = on_table(describe_commands)},
    {.name = "command|info", .arity = -2, .flags = kAnyTime, .categories = kForClients,
     .tips = kVaryingOrder, .since = "2.8.13", .syntax = "[command-name...]",
     .summary = "Gives the arity, flags and key positions of commands.", .handler = on_table(describe_commands)},
    {.name = "command|docs", .arity = -2, .flags = kAnyTime, .categories = kForClients,
     .tips = kVaryingOrder, .since = "7.0.0", .syntax = "[command-name...]",
     .summary = "Gives the summary and arguments of commands.", .handler = on_table(docs)},
    {.name = "command|count", .arity = 2, .flags = kAnyTime, .categories = kForClients,
     .since = "2.8.13", .summary = "Counts the commands.", .handler = on_table(count)},
    {.name = "command|list", .arity = -2, .flags = kAnyTime, .categories = kForClients,
     .tips = kVaryingOrder, .since = "7.0.0",
     .syntax = "[FILTERBY <MODULE module-name | ACLCAT category | PATTERN pattern:pattern>]",
     .summary = "Names the commands and subcommands.", .handler = on_table(list_commands)},
    {.name = "command|getkeys", .arity = -3, .flags = kAnyTime, .categories = kForClients,
     .since = "2.8.13", .syntax = "command [arg...]",
     .summary = "Picks out the keys of a request.", .handler = on_table(getkeys<false>)},
    {.name = "command|getkeysandflags", .arity = -3, .flags = kAnyTime, .categories = kForClients,
     .since = "7.0.0", .syntax = "command [arg...]",
     .summary = "Picks out the keys of a request, with what it would do to each.",
     .handler = on_table(getkeys<true>)},
    help,
  });
  // clang-format on
}

}  // namespace mayfly
