// Real files, children and kills.
#include <sys/resource.h>

#include <csignal>
#include <filesystem>
#include <random>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "integration/server_test.hpp"

namespace mayfly::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class Files : public testing::Test {
 protected:
  // With the defaults, which ServerProcess would turn off.
  std::vector<std::string> arguments(std::vector<std::string> more = {}) const {
    more.insert(more.begin(), {"--dir", data_.path(), "--save", "3600 1"});
    return more;
  }

  // The output of a server that has to exit by itself, with this status.
  std::string outcome(int status, std::vector<std::string> more) const {
    const ReservedPort port;
    more.insert(more.end(), {"--bind", "127.0.0.1", "--port", std::to_string(port.port())});
    ChildProcess server(mayfly_binary(), arguments(more));
    EXPECT_EQ(server.wait(), status);
    return server.log();
  }

  ScratchDirectory data_;
};

TEST_F(Files, AreWrittenByDefaultArePrivateAndHaveOneWriter) {
  ServerProcess first(mayfly_binary(), arguments());
  first.connect().call({"SET", "k", "v"});
  EXPECT_THAT(first.log(), HasSubstr("Storing every write in the log"));
  EXPECT_THAT(outcome(1, {}), HasSubstr("another server is using"));
  EXPECT_THAT(outcome(1, {"--dbfilename", "other.rdb"}), HasSubstr("another server is using"));
  const ServerProcess neighbour(mayfly_binary(),
                                arguments({"--dbfilename", "b", "--appendfilename", "b"}));

  first.signal(SIGTERM);
  EXPECT_EQ(first.wait(), 0);
  for (const auto& entry : fs::recursive_directory_iterator(data_.path())) {
    EXPECT_EQ(entry.status().permissions() & ~fs::perms::owner_all, fs::perms::none) << entry;
  }
  EXPECT_THAT(outcome(0, {"--check-data"}), HasSubstr("dump.rdb\" is sound: 1 key."));
  fs::resize_file(data_.path_of("dump.rdb"), 100);
  EXPECT_THAT(outcome(1, {"--check-data"}), HasSubstr("dump.rdb\", at offset"));
}

TEST_F(Files, AnUnwritableDirStopsTheStartAndAPureCacheWritesNothing) {
  EXPECT_THAT(outcome(1, {"--dir", "/proc"}), HasSubstr("--save \"\""));
  ServerProcess cache(mayfly_binary(), {"--dir", data_.path()});
  cache.connect().call({"SET", "k", "v"});
  cache.signal(SIGTERM);
  EXPECT_EQ(cache.wait(), 0);
  EXPECT_TRUE(fs::is_empty(data_.path()));
}

TEST_F(Files, ConfigRewriteSpellsOutWhatWasSettledAtStart) {
  const std::string config = data_.write("mayfly.conf", "hz 10\n");
  const ServerProcess cache(mayfly_binary(), {config});
  cache.connect().pipeline({{"CONFIG", "SET", "save", "60 1"}, {"CONFIG", "REWRITE"}});
  EXPECT_THAT(read_file(config), HasSubstr("appendonly no"));
}

TEST_F(Files, AFullDiskHoldsTheReplyUntilThereIsRoom) {
  const ServerProcess server(mayfly_binary(), arguments());
  const auto limit_files_to = [&](rlim_t bytes) {
    const rlimit limit{bytes, RLIM_INFINITY};
    checked(::prlimit(server.pid(), RLIMIT_FSIZE, &limit, nullptr), "prlimit");
  };
  RespClient writer = server.connect();
  RespClient other = server.connect();
  limit_files_to(kMebibyte);
  writer.send(encode_request({"SET", "k", std::string(2 * kMebibyte, 'v')}));
  ASSERT_TRUE(eventually(
      [&] { return info_field(other.call({"INFO"}), "aof_last_write_status") == "err"; }));
  EXPECT_THAT(other.call({"DEL", "k"}).text, HasSubstr("MISCONF"));
  limit_files_to(RLIM_INFINITY);
  EXPECT_EQ(writer.receive().text, "OK");
}

// Each write appends its number to a list and adds to a counter, in one transaction.
TEST_F(Files, KillsAtRandomMomentsLoseNoAcknowledgedWrite) {
  std::mt19937 random(1);
  int64_t acknowledged = 0;
  for (int life = 0; life < 12; ++life) {
    SCOPED_TRACE(life);
    ServerProcess server(mayfly_binary(),
                         arguments({"--auto-aof-rewrite-min-size", "200kb", "--appendfsync",
                                    life % 3 == 0 ? "always" : "everysec"}));
    RespClient client = server.connect();
    int64_t sent = client.call({"INCRBY", "counter", "0"}).integer();
    ASSERT_GE(sent, acknowledged);
    const RespValue list = client.call({"LRANGE", "list", "0", "-1"});
    ASSERT_EQ(std::ssize(list.elements), sent);
    for (int64_t i = 0; i < sent; ++i) ASSERT_EQ(list.elements[i].text, fmt::format("{:0100}", i));

    const auto delay = std::chrono::microseconds(random() % 150'000);
    const std::jthread killer([&] {
      std::this_thread::sleep_for(delay);
      server.signal(SIGKILL);
    });
    try {
      while (true) {
        std::vector<Request> requests{{random() % 2 == 0 ? "BGSAVE" : "BGREWRITEAOF"}};
        for (int i = 0; i < 20; ++i) {
          requests.insert(requests.end(), {{"MULTI"},
                                           {"RPUSH", "list", fmt::format("{:0100}", sent++)},
                                           {"INCR", "counter"},
                                           {"EXEC"}});
        }
        acknowledged = client.pipeline(requests).back().elements.at(1).integer();
      }
    } catch (const std::runtime_error&) {
      continue;
    }
  }
  EXPECT_GT(acknowledged, 0);
}

// Jobs share a few names, so that some dead ones are overwritten. Each has its number as its value.
TEST_F(Files, KillsAtRandomMomentsLeaveOneStreamEntryForEachExpiry) {
  const std::vector<std::string> with_rule =
      arguments({"--expire-rule", "job:* stream done with-value"});
  const std::string add_job =
      "if redis.call('EXISTS', KEYS[1]) == 0 then"
      "  redis.call('SET', KEYS[1], redis.call('INCR', 'jobs'), 'PX', ARGV[1]) end";
  std::mt19937 random(2);
  for (int life = 0; life < 10; ++life) {
    ServerProcess server(mayfly_binary(), with_rule);
    RespClient client = server.connect();
    const auto delay = std::chrono::microseconds(random() % 100'000);
    const std::jthread killer([&] {
      std::this_thread::sleep_for(delay);
      server.signal(SIGKILL);
    });
    try {
      while (true) {
        std::vector<Request> requests{{"BGREWRITEAOF"}};
        while (requests.size() < 20) {
          requests.push_back({"EVAL", add_job, "1", fmt::format("job:{}", random() % 500),
                              std::to_string(1 + random() % 30)});
        }
        client.pipeline(requests);
      }
    } catch (const std::runtime_error&) {
      continue;
    }
  }

  const ServerProcess server(mayfly_binary(), with_rule);
  RespClient client = server.connect();
  ASSERT_TRUE(eventually([&] { return client.call({"DBSIZE"}).integer() == 2; }));
  std::vector<int> entries(std::stoi(client.call({"GET", "jobs"}).text));
  for (const RespValue& entry : client.call({"XRANGE", "done", "-", "+"}).elements) {
    ++entries.at(std::stoi(entry.elements.at(1).find("value")->text) - 1);
  }
  EXPECT_THAT(entries, testing::Each(1));
}

TEST_F(Files, MigrateDeletesOnlyWhatTheTargetHasTaken) {
  const ServerProcess source(mayfly_binary());
  const ServerProcess target(mayfly_binary(), {"--requirepass", "secret"});
  RespClient from = source.connect();
  RespClient to = target.connect();
  from.pipeline({{"SET", "a", "1", "EX", "100"}, {"SET", "b", "2"}});
  to.pipeline({{"AUTH", "secret"}, {"SELECT", "2"}, {"SET", "b", "taken"}});
  const auto migrate = [&](const std::string& password) {
    return from
        .call({"MIGRATE", "127.0.0.1", std::to_string(target.port()), "", "2", "5000", "AUTH",
               password, "KEYS", "a", "b", "c"})
        .text;
  };
  EXPECT_THAT(migrate("wrong"), HasSubstr("WRONGPASS"));
  EXPECT_THAT(migrate("secret"), HasSubstr("BUSYKEY"));
  EXPECT_EQ(render(from.call({"KEYS", "*"})), R"(*["b"])");
  EXPECT_GT(to.call({"TTL", "a"}).integer(), 50);

  const ReservedPort nobody;
  EXPECT_THAT(
      from.call({"MIGRATE", "127.0.0.1", std::to_string(nobody.port()), "b", "0", "100"}).text,
      HasSubstr("IOERR"));
}

TEST_F(Files, MigrateKeepsItsConnectionOnlyForTheSameTargetAndWhileItIsOpen) {
  const ServerProcess source(mayfly_binary());
  const ServerProcess target(mayfly_binary());
  RespClient from = source.connect();
  RespClient to = target.connect();
  from.call({"SET", "k", "v"});
  const auto connections_after_migrating_to = [&](const std::string& database) {
    const std::string port = std::to_string(target.port());
    EXPECT_EQ(
        from.call({"MIGRATE", "127.0.0.1", port, "k", database, "5000", "COPY", "REPLACE"}).text,
        "OK");
    return std::stoi(info_field(to.call({"INFO"}), "total_connections_received"));
  };
  const int first = connections_after_migrating_to("1");
  EXPECT_EQ(connections_after_migrating_to("1"), first);
  EXPECT_EQ(connections_after_migrating_to("0"), first + 1);
  EXPECT_EQ(to.call({"GET", "k"}).text, "v");

  EXPECT_GE(to.call({"CLIENT", "KILL", "TYPE", "normal"}).integer(), 1);
  to.call({"PING"});
  EXPECT_EQ(connections_after_migrating_to("0"), first + 2);
  EXPECT_TRUE(
      eventually([&] { return info_field(to.call({"INFO"}), "connected_clients") == "1"; }));
}

}  // namespace
}  // namespace mayfly::test
