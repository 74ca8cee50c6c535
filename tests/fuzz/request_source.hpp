// Random requests for every row of the command table, built from the row's `syntax`. So a new
// command is fuzzed as soon as it is declared.
//
// A row does not say which strings mean something, such as a stream's ID or a unit of distance.
// Those, and the keys, are borrowed from what the tests' workload sends to commands of its group.
#pragma once

#include <map>

#include "commands/test_engine.hpp"
#include "fuzz/target.hpp"
#include "server/dispatch/usage.hpp"
#include "support/workload/workload.hpp"

namespace mayfly::test {

class RequestSource {
 public:
  static RequestSource& instance();

  // From any row or any rule of the workload.
  Request any(Dice& dice);

  // Requests of one group, which are likely to meet each other's data.
  std::vector<Request> related(Dice& dice, size_t count);

  // Null if the request names no command.
  const Command* command_of(const Request& request);

  const Workload& workload() const { return workload_; }

 private:
  struct Vocabulary {
    std::vector<const Command*> commands;
    std::vector<Request> samples;  // From the workload.
    std::vector<std::string> keys;
  };

  class Builder;

  RequestSource();

  Request of_group(Dice& dice, Group group);

  TestEngine engine_;
  Workload workload_{1, Dialect::Mayfly};
  std::map<Group, Vocabulary> groups_;
};

// A directive's value, or something like one.
std::string random_setting(Dice& dice, std::string_view directive);

}  // namespace mayfly::test
