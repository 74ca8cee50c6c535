// Clients route, cache and authorise by what COMMAND says, so its facts have to be Redis's.

#include <gtest/gtest.h>

#include "differential/server_pair.hpp"

namespace mayfly::test {
namespace {

// Removes the entries of a map whose keys are not among `kept`.
void keep_only(RespValue& map, const Request& kept) {
  std::vector<RespValue> entries;
  for (const std::string& key : kept) {
    if (const RespValue* value = map.find(key)) {
      entries.insert(entries.end(), {RespValue{RespValue::Type::Bulk, key}, *value});
    }
  }
  map.elements = std::move(entries);
}

// Leaves out the prose of key specifications, and the subcommands, which are compared by name.
RespValue facts_of_info(RespValue reply) {
  constexpr std::size_t kKeySpecs = 8;
  constexpr std::size_t kSubcommands = 9;
  RespValue& info = reply.elements.at(0);
  if (info.elements.size() <= kSubcommands) return info;
  for (RespValue& spec : info.elements[kKeySpecs].elements) {
    keep_only(spec, {"flags", "begin_search", "find_keys"});
  }
  info.elements[kSubcommands] = {};
  return info;
}

// Reduces the documentation of a command or an argument to the fields `kept` and the structure of
// its arguments.
void strip_prose(RespValue& docs, Request kept) {
  const bool has_arguments = docs.find("arguments") != nullptr;
  kept.emplace_back("arguments");
  keep_only(docs, kept);
  if (!has_arguments) return;
  std::erase_if(docs.elements.back().elements, [](const RespValue& argument) {
    return argument.find("token") != nullptr && argument.find("token")->text == "ATTR";  // Of SCAN.
  });
  for (RespValue& argument : docs.elements.back().elements) {
    strip_prose(argument, {"type", "token", "flags", "key_spec_index"});
  }
}

RespValue facts_of_docs(RespValue reply) {
  if (!reply.elements.empty()) strip_prose(reply.elements.back(), {"group", "since"});
  return reply;
}

void expect_same_facts(int protocol, const std::string& subcommand, RespValue (*facts)(RespValue)) {
  ServerPair servers(protocol);
  for (const std::string& name : command_names(servers.mayfly)) {
    const Request request{"COMMAND", subcommand, name};
    EXPECT_EQ(facts(servers.mayfly.call(request)), facts(servers.redis.call(request))) << name;
  }
}

class CommandTable : public testing::TestWithParam<int> {};

TEST_P(CommandTable, InfoEqualsThatOfRedis) {
  expect_same_facts(GetParam(), "INFO", facts_of_info);
}

TEST_P(CommandTable, DocsHaveTheStructureOfThoseOfRedis) {
  expect_same_facts(GetParam(), "DOCS", facts_of_docs);
}

INSTANTIATE_TEST_SUITE_P(Resp, CommandTable, testing::Values(2, 3),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace mayfly::test
