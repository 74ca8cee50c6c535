#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "bench/processor.hpp"
#include "support/eventually.hpp"
#include "support/server_process.hpp"

namespace mayfly::bench {

using test::ServerProcess;
using ServerArguments = std::vector<std::string>;

// Makes one server a replica of another, and returns once it has all the data.
inline void synchronise(const ServerProcess& replica, const ServerProcess& primary) {
  primary.connect().call({"CONFIG", "SET", "repl-diskless-sync-delay", "0",
                          "client-output-buffer-limit", "replica 0 0 0"});
  test::RespClient client = replica.connect();
  client.call({"REPLICAOF", "127.0.0.1", std::to_string(primary.port())});
  if (!test::eventually([&] {
        return test::info_field(client.call({"INFO", "replication"}), "master_link_status") == "up";
      })) {
    throw std::runtime_error("the replica has not synced:\n" + replica.log());
  }
}

struct Contender {
  size_t column;  // Its place in kServerNames.
  std::string binary;
};

// What one run of the benchmark measures, and for how long.
struct Plan {
  std::vector<Contender> contenders;
  std::vector<std::string> row_filters;
  int rounds = 3;
  int scenario_rounds = 1;
  double seconds_per_round = 0.5;
  Cores cores;

  bool includes(std::string_view row) const {
    return row_filters.empty() || std::ranges::any_of(row_filters, [&](const std::string& filter) {
             return row.contains(filter);
           });
  }

  std::unique_ptr<ServerProcess> start(const Contender& contender,
                                       const ServerArguments& arguments) const {
    return cores.start_server(
        [&] { return std::make_unique<ServerProcess>(contender.binary, arguments); });
  }
};

}  // namespace mayfly::bench
