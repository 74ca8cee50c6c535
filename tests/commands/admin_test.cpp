// What a comparison with Redis cannot pin: figures, several clients, time, and Mayfly's own words.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "commands/test_engine.hpp"
#include "server/admin/command_reference.hpp"
#include "server/engine.hpp"
#include "support/generated_docs.hpp"

namespace mayfly::test {
namespace {

using Admin = EngineTest;
using testing::HasSubstr;
using testing::Not;

TEST_F(Admin, TheCommandReferenceIsCurrent) {
  EXPECT_TRUE(generated_page_is_current("commands.md", command_reference(engine().commands)))
      << kHowToUpdateDocs;
}

TEST_F(Admin, OmittedFeaturesAreNamed) {
  expect("VADD k VALUES 1 1 e", "-ERR unknown command 'VADD': Mayfly does not support vector sets");
  expect("MODULE LOAD x.so", "-ERR unknown subcommand 'LOAD': Mayfly does not support modules");
  expect("'vadd vcard'", "-ERR unknown command 'vadd vcard'");
  expect("''", "-ERR unknown command ''");
}

TEST_F(Admin, HelpIsMadeFromTheTable) {
  EXPECT_THAT(render(run("SLOWLOG HELP")), HasSubstr("+GET [count], +    Lists the latest"));
}

TEST_F(Admin, ClientListDescribesEachConnection) {
  TestClient& worker = connect({"10.0.0.1:5", "10.0.0.2:6379"});
  worker.send("HELLO 3 SETNAME worker\r\nCLIENT SETINFO lib-name py\r\nSELECT 3\r\n");
  advance(7s);
  const std::string lines = run("CLIENT LIST").text;
  EXPECT_THAT(lines, HasSubstr("id=1 addr=10.0.0.1:5 laddr=10.0.0.2:6379 fd=-1 name=worker age=7 "
                               "idle=7 flags=N db=3 "));
  EXPECT_THAT(lines, HasSubstr(" cmd=select user=default redir=-1 resp=3 lib-name=py "));
  EXPECT_EQ(std::ranges::count(lines, '\n'), 2);
  EXPECT_THAT(run("CLIENT LIST ID 2").text, Not(HasSubstr("worker")));
}

TEST_F(Admin, ClientKillTakesThoseThatPassEveryFilter) {
  TestClient& old = connect();
  advance(10s);
  TestClient& young = connect();
  expect("CLIENT KILL MAXAGE 10 ID 2", ":0");
  expect("CLIENT KILL MAXAGE 10", ":1");
  EXPECT_FALSE(old.is_open());
  EXPECT_TRUE(young.is_open());
  expect("CLIENT KILL TYPE normal", ":1");
  expect("CLIENT KILL TYPE normal SKIPME no", ":1");
  EXPECT_FALSE(client().is_open());
}

TEST_F(Admin, OnlyTheWholePasswordAuthenticates) {
  restart("requirepass abab");
  for (const char* wrong : {"''", "ab", "ababab", "abaB"}) {
    expect(fmt::format("AUTH {}", wrong), "-WRONGPASS ...");
  }
  expect("AUTH abab", "+OK");
  EXPECT_EQ(statistic("acl_access_denied_auth"), 4);
}

TEST_F(Admin, TheSlowlogKeepsNoSecretsAndShortensWhatIsLong) {
  configure("slowlog-log-slower-than 0\nslowlog-entry-max-argc 5\nslowlog-entry-max-string-len 12");
  run("CONFIG SET requirepass hunter2");
  run("AUTH default hunter2");
  run("HELLO 2 AUTH default hunter2");
  run("DEL 0123456789abcdef b c d e");
  const std::string log = render(run("SLOWLOG GET"));
  EXPECT_THAT(log, Not(HasSubstr("hunter2")));
  EXPECT_THAT(log,
              HasSubstr(R"x("0123456789ab... (4 more bytes)", "b", "c", "... (2 more argum)x"));
}

TEST_F(Admin, TheSlowlogTakesWhatReachesItsThreshold) {
  restart("enable-debug-command local");
  run("DEBUG SLEEP 0.009");
  run("DEBUG SLEEP 0.010");
  expect("SLOWLOG GET",
         "*[*[:0, :1800000000, :10000, *['DEBUG', 'SLEEP', '0.010'], '127.0.0.1:50000', '']]");
}

TEST_F(Admin, DebugIsForWhomTheConfigurationSays) {
  expect("DEBUG SLEEP 0", "-ERR DEBUG command not allowed...");
  restart("enable-debug-command local\nprotected-mode no");
  connect({.address = "10.0.0.1:5", .is_local = false})
      .expect("DEBUG SLEEP 0", "-ERR DEBUG command not allowed...");
}

TEST_F(Admin, InfoCountsAndResetstatForgets) {
  client().send("SET a 1 EX 9\r\nSET b x\r\nGET a\r\nGET c\r\nINCR b\r\nGET\r\n");
  client().receive();
  const std::string info = run("INFO all").text;
  for (const char* line : {"redis_version:8.8.0\r\n", "server_name:mayfly\r\n", "keyspace_hits:1\r",
                           "keyspace_misses:1\r", "errorstat_ERR:count=2\r",
                           "cmdstat_get:calls=2,usec=0,usec_per_call=0.00,rejected_calls=1,",
                           "db0:keys=2,expires=1,"}) {
    EXPECT_THAT(info, HasSubstr(line));
  }
  EXPECT_THAT(run("INFO").text, Not(HasSubstr("cmdstat")));

  run("CONFIG RESETSTAT");
  EXPECT_EQ(statistic("keyspace_hits"), 0);
  EXPECT_THAT(run("INFO commandstats errorstats").text, Not(HasSubstr("cmdstat_get")));
}

TEST_F(Admin, MemoryFiguresFollowTheData) {
  const int64_t empty = statistic("used_memory");
  run_request({"SET", "k", std::string(50'000, 'v')});
  const auto is_little_more = testing::AllOf(testing::Gt(50'000), testing::Lt(51'000));
  EXPECT_THAT(run("MEMORY USAGE k").integer(), is_little_more);
  EXPECT_THAT(statistic("used_memory") - empty, is_little_more);

  run("DEL k");
  run("MEMORY PURGE");
  tick();
  EXPECT_EQ(statistic("used_memory"), empty);
  EXPECT_LT(statistic("slabs_resident_bytes"), 50'000);
}

TEST_F(Admin, IdleTimeCountsUsesOnly) {
  run("SET k v");
  advance(5s);
  run("TTL k");
  run("CLIENT NO-TOUCH on");
  run("GET k");
  expect("OBJECT IDLETIME k", ":5");
  run("TOUCH k");
  expect("OBJECT IDLETIME k", ":0");
}

TEST_F(Admin, TimeIsTheClocks) {
  advance(1s + 42us);
  expect("TIME", "*['1800000001', '42']");
}

TEST_F(Admin, NothingRunsAfterShutdown) {
  client().send("SHUTDOWN NOSAVE NOW\r\nPING\r\n");
  EXPECT_TRUE(client().receive().empty());
  EXPECT_TRUE(host.shutdown_requested);
}

TEST_F(Admin, TheSoftOutputLimitAllowsItsTime) {
  configure("client-output-buffer-limit normal 0 1000 5");
  run_request({"SET", "k", std::string(2000, 'v')});
  TestClient& sluggard = connect();
  sluggard.send("GET k\r\n");
  run_for(5900ms);
  EXPECT_TRUE(sluggard.is_open());
  run_for(200ms);
  EXPECT_FALSE(sluggard.is_open());
}

}  // namespace
}  // namespace mayfly::test
