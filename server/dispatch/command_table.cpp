#include "server/dispatch/command_table.hpp"

#include <cassert>
#include <optional>

#include "protocol/ascii.hpp"
#include "protocol/bytes.hpp"

namespace mayfly {
namespace {

// A name's first and last four bytes with the case bit set. Together with its length, that is all
// there is to a name of up to eight letters.
uint64_t signature_of(std::string_view name) {
  constexpr uint64_t kCaseBits = 0x2020'2020'2020'2020;
  const size_t size = name.size();
  if (size < 2) return 0;
  if (size < 4) {
    return kCaseBits | load<uint16_t>(name.data()) |
           uint64_t{load<uint16_t>(&name[size - 2])} << 32;
  }
  return kCaseBits | load<uint32_t>(name.data()) | uint64_t{load<uint32_t>(&name[size - 4])} << 32;
}

std::optional<Category> category_of(Group group) {
  switch (group) {
    case Group::Generic: return Category::Keyspace;
    case Group::String: return Category::String;
    case Group::List: return Category::List;
    case Group::Set: return Category::Set;
    case Group::SortedSet: return Category::SortedSet;
    case Group::Hash: return Category::Hash;
    case Group::Stream: return Category::Stream;
    case Group::Bitmap: return Category::Bitmap;
    case Group::HyperLogLog: return Category::HyperLogLog;
    case Group::Geo: return Category::Geo;
    case Group::Transactions: return Category::Transaction;
    case Group::Scripting: return Category::Scripting;
    case Group::Connection: return Category::Connection;
    case Group::PubSub:
    case Group::Server:
    case Group::Cluster: break;
  }
  return std::nullopt;
}

void add_implied(Command& command) {
  Categories& categories = command.categories;
  // SORT and WAIT name other categories instead, and a mere parent has none of its own.
  const auto category = category_of(command.group);
  if (category && command.handler && !categories.has(Category::List) &&
      !categories.has(Category::Connection)) {
    categories.add(*category);
  }
  if (command.has(kWrite)) categories.add(Category::Write);
  if (command.has(kReadOnly) && command.group != Group::Scripting) categories.add(Category::Read);
  if (command.has(kAdmin)) categories.add(Category::Admin);
  if (command.has(kAdmin)) categories.add(Category::Dangerous);
  if (command.has(kPubSub)) categories.add(Category::PubSub);
  if (command.has(kBlocking)) categories.add(Category::Blocking);
  categories.add(command.has(kFast) ? Category::Fast : Category::Slow);
  if (command.has(kFast) && !command.has(kUnbounded)) command.flags |= kBrief;
}

}  // namespace

void CommandTable::add(Group group, std::initializer_list<CommandRow> rows) {
  for (const CommandRow& row : rows) {
    assert(find(row.name) == nullptr && commands_.size() < kCapacity);
    Command& command = commands_.emplace_back(Command{row, group, commands_.size()});
    add_implied(command);
    by_name_[row.name] = &command;
    if (const size_t bar = row.name.find('|'); bar != std::string_view::npos) {
      Command* const parent = find(row.name.substr(0, bar));
      parent->subcommands.push_back(&command);
      command.parent = parent;
    } else {
      command.called = row.name;
      enter(command);
    }
  }
}

void CommandTable::rename(Command& command, std::string_view name) {
  command.called = lowercase(name);
  slots_ = {};
  for (Command& each : commands_) {
    if (!each.called.empty()) enter(each);
  }
}

void CommandTable::enter(Command& command) {
  const std::string_view name = command.called;
  const uint64_t signature = signature_of(name);
  size_t slot = first_slot(signature);
  while (slots_[slot].command != nullptr) slot = (slot + 1) % slots_.size();
  const bool is_decisive = name.size() >= 2 && name.size() <= 8 &&
                           std::ranges::all_of(name, [](char c) { return c >= 'a' && c <= 'z'; });
  slots_[slot] = {signature, static_cast<uint32_t>(name.size()), is_decisive, &command};
}

size_t CommandTable::first_slot(uint64_t signature) {
  return signature * 0x9e3779b97f4a7c15 >> (64 - kSlotBits);
}

Command* CommandTable::find_top_level(std::string_view name) const {
  const uint64_t signature = signature_of(name);
  for (size_t slot = first_slot(signature);; slot = (slot + 1) % slots_.size()) {
    const auto& [known, size, is_decisive, command] = slots_[slot];
    if (command == nullptr) return nullptr;
    if (known != signature || size != name.size()) continue;
    if (is_decisive || equals_ignoring_case(name, command->called)) return command;
  }
}

Command* CommandTable::resolve_recorded(Arguments arguments) const {
  Command* const called = resolve(arguments);
  if (called != nullptr && called->top_level().called == called->top_level().name) return called;
  Command* const named = find(arguments[0]);
  if (named == nullptr) return called;
  const bool has_subcommand = !named->subcommands.empty() && arguments.size() > 1;
  return has_subcommand ? find_subcommand(*named, arguments[1]) : named;
}

Command* CommandTable::find_subcommand(const Command& parent, std::string_view name) {
  for (Command* subcommand : parent.subcommands) {
    if (equals_ignoring_case(name, subcommand->own_name())) return subcommand;
  }
  return nullptr;
}

Command* CommandTable::find(std::string_view name) const {
  const auto found = by_name_.find(lowercase(name));
  return found == by_name_.end() ? nullptr : found->second;
}

}  // namespace mayfly
