#include <set>

#include <gtest/gtest.h>

#include "bench/commands/specimen.hpp"

namespace mayfly::bench {
namespace {

std::set<std::string> commands_in(test::RespClient& client, const char* category) {
  std::set<std::string> names;
  for (const auto& name :
       client.call({"COMMAND", "LIST", "FILTERBY", "ACLCAT", category}).elements) {
    names.insert(name.text);
  }
  return names;
}

TEST(CommandSweep, RunsEveryDataCommandWithoutAnErrorOrAMiss) {
  const test::ServerProcess server(test::mayfly_binary());
  const test::ServerProcess sink(test::mayfly_binary());
  test::RespClient client = server.connect();
  std::set<std::string> data_commands = commands_in(client, "read");
  data_commands.merge(commands_in(client, "write"));
  for (const std::string& name : commands_in(client, "scripting")) data_commands.erase(name);
  ASSERT_FALSE(data_commands.empty());

  std::set<std::string> timed;
  for (const Subject& subject : subjects()) {
    Specimen specimen(server, sink.port(), subject, {"tiny", 3});
    for (const Trial& trial : subject.trials) {
      LoadGenerator generator = specimen.prepare(trial);
      client.call({"CONFIG", "RESETSTAT"});
      EXPECT_NO_THROW(generator.run({.passes = specimen.most_passes(trial)})) << trial.request;
      const std::string stats = client.call({"INFO", "commandstats"}).text;
      for (const std::string& name : data_commands) {
        if (stats.contains("cmdstat_" + name + ":")) timed.insert(name);
      }
    }
  }
  EXPECT_EQ(timed, data_commands);
}

}  // namespace
}  // namespace mayfly::bench
