// Mayfly and the real servers as each other's replicas.
#include "differential/every_type.hpp"
#include "support/eventually.hpp"

namespace mayfly::test {
namespace {

struct Pairing {
  const char* name;
  std::string (*primary)();
  std::string (*replica)();
  const char* diskless = "yes";
};

void PrintTo(const Pairing& pairing, std::ostream* stream) {
  *stream << pairing.name;
}

class Replication : public testing::TestWithParam<Pairing> {
 protected:
  static std::vector<std::string> arguments() {
    return {"--repl-diskless-sync-delay",
            "0",
            "--repl-diskless-sync",
            GetParam().diskless,
            "--repl-backlog-size",
            "100mb",
            "--hz",
            "100"};
  }

  static void follow(const ServerProcess& replica, const ServerProcess& primary) {
    RespClient client = replica.connect();
    client.call({"REPLICAOF", "127.0.0.1", std::to_string(primary.port())});
    ASSERT_TRUE(eventually([&] {
      return info_field(client.call({"INFO"}), "master_link_status") == "up";
    })) << replica.log();
  }

  static std::string statistic(const ServerProcess& server, std::string_view name) {
    return info_field(server.connect().call({"INFO"}), name);
  }

  void write_and_compare(const ServerProcess& from, const ServerProcess& to) {
    RespClient client = from.connect();
    data_.write_to(client);
    client.call({"SET", "last", "write"});
    ASSERT_EQ(client.call({"WAIT", "1", "20000"}).integer(), 1) << to.log();
    ASSERT_TRUE(data_.agree(to, from));
  }

  const ServerProcess primary_{GetParam().primary(), arguments()};
  const ServerProcess replica_{GetParam().replica(), arguments()};
  EveryType data_;
};

TEST_P(Replication, CarriesEveryTypeThroughASyncTheStreamAndAChangeOfPlaces) {
  RespClient client = primary_.connect();
  data_.write_to(client);
  ASSERT_NO_FATAL_FAILURE(follow(replica_, primary_));
  ASSERT_NO_FATAL_FAILURE(write_and_compare(primary_, replica_));
  client.call({"CLIENT", "KILL", "TYPE", "replica"});
  ASSERT_NO_FATAL_FAILURE(write_and_compare(primary_, replica_));
  EXPECT_EQ(statistic(primary_, "sync_full"), "1") << replica_.log();
  if (GetParam().primary == valkey_binary) return;  // It lacks commands that Mayfly would send.

  ASSERT_EQ(client.call({"FAILOVER"}).text, "OK");
  ASSERT_TRUE(
      eventually([&] { return statistic(primary_, "master_failover_state") == "no-failover"; }));
  ASSERT_NO_FATAL_FAILURE(write_and_compare(replica_, primary_));
  EXPECT_EQ(statistic(replica_, "sync_full"), "0") << primary_.log();
}

INSTANTIATE_TEST_SUITE_P(Of, Replication,
                         testing::Values(Pairing{"MayflyByMayfly", mayfly_binary, mayfly_binary},
                                         Pairing{"MayflyByRedis", mayfly_binary, redis_binary},
                                         Pairing{"RedisByMayfly", redis_binary, mayfly_binary,
                                                 "no"},
                                         Pairing{"ValkeyByMayfly", valkey_binary, mayfly_binary}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace mayfly::test
