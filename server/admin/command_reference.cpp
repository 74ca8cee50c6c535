#include "server/admin/command_reference.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "server/dispatch/usage.hpp"

namespace mayfly {
namespace {

constexpr std::string_view kIntroduction = R"(# Commands

<!-- Generated from the command table: run the command tests with MAYFLY_UPDATE_DOCS=1. -->

Every command that Mayfly has. Each answers as it does in Redis 8.8, but for the differences in
[Compatibility](compatibility.md).
)";

constexpr std::pair<Group, std::string_view> kHeadings[] = {
    {Group::String, "Strings"},
    {Group::Hash, "Hashes"},
    {Group::List, "Lists"},
    {Group::Set, "Sets"},
    {Group::SortedSet, "Sorted sets"},
    {Group::Stream, "Streams"},
    {Group::Bitmap, "Bitmaps"},
    {Group::HyperLogLog, "HyperLogLog"},
    {Group::Geo, "Geospatial"},
    {Group::Generic, "Keys and expiry"},
    {Group::Transactions, "Transactions"},
    {Group::PubSub, "Publish and subscribe"},
    {Group::Scripting, "Scripts and functions"},
    {Group::Connection, "Connections"},
    {Group::Server, "Server"},
    {Group::Cluster, "Cluster"},
};

// A bar would end the cell, even in code.
std::string cell(std::string_view text) {
  std::string escaped;
  for (const char c : text) escaped += c == '|' ? "\\|" : std::string(1, c);
  return escaped;
}

}  // namespace

std::string command_reference(const CommandTable& table) {
  std::string page(kIntroduction);
  for (const auto& [group, heading] : kHeadings) {
    std::vector<const Command*> commands;
    for (const Command& command : table.all()) {
      if (command.group == group && command.handler) commands.push_back(&command);
    }
    std::ranges::sort(commands, {}, &Command::name);
    page += fmt::format("\n## {}\n\n| Command | What it does |\n| --- | --- |\n", heading);
    for (const Command* command : commands) {
      page += fmt::format("| `{}` | {} |\n", cell(usage_of(*command)), command->summary);
    }
  }
  return page;
}

}  // namespace mayfly
