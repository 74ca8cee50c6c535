// The deadlines of members of sets and sorted sets.
#include <gmock/gmock.h>

#include "commands/replicated.hpp"
#include "support/workload/grammar.hpp"

namespace mayfly::test {
namespace {

using testing::HasSubstr;
using MemberExpiry = EngineTest;

TEST_F(MemberExpiry, FreesMembersOnTimeAndTheKeyWithTheLast) {
  run("CONFIG SET notify-keyspace-events Kszg");
  run("SADD s a b");
  run("ZADD z 1 a 2 b");
  TestClient& listener = connect();
  listener.run("PSUBSCRIBE *");
  for (const char* each :
       {"SPEXPIRE s 50 MEMBERS 2 a b", "SPERSIST s MEMBERS 1 b", "ZPEXPIRE z 150 MEMBERS 2 a b"})
    run(each);
  run_for(200ms);
  std::vector<std::string> events;
  for (const RespValue& message : listener.receive()) events.push_back(message.elements.at(3).text);
  EXPECT_THAT(events, testing::ElementsAre("sexpire", "spersist", "zexpire", "sexpired", "zexpired",
                                           "del"));
  EXPECT_EQ(statistic("expired_subkeys_active"), 3);
  expect("KEYS *", "*['s']");
}

TEST_F(MemberExpiry, StaysWithAMemberThatIsAddedAgainMovedOrCopied) {
  for (const char* each : {"SADD s a", "SEXPIRE s 9 MEMBERS 1 a", "SADD s a", "SMOVE s t a",
                           "COPY t u", "SUNIONSTORE v u", "ZADD z 1 a", "ZEXPIRE z 9 MEMBERS 1 a",
                           "ZADD z 1e9 a", "ZINCRBY z 0.5 a", "COPY z y", "RENAME y x"}) {
    run(each);
  }
  expect("STTL u MEMBERS 1 a", "*[:9]");
  expect("STTL v MEMBERS 1 a", "*[:-1]");
  expect("ZTTL x MEMBERS 1 a", "*[:9]");
  run_for(10s);
  expect("DBSIZE", ":1");
}

TEST_F(MemberExpiry, ComesOnTimeToWhatWasRenamedOrCopiedUnderAClockThatWasAhead) {
  restart("appendonly yes");
  for (const char* each : {"SADD s a", "SPEXPIRE s 100 MEMBERS 1 a", "RENAME s t", "COPY t u"}) {
    run(each);
  }
  clock.step_wall(1h);
  restart("appendonly yes");
  clock.step_wall(-1h);
  run_for(200ms);
  expect("DBSIZE", ":0");
}

// The model is a second engine, from which each member is deleted when it dies.
class DeadMembers : public testing::TestWithParam<std::tuple<bool, int>> {};

TEST_P(DeadMembers, AreInNoCountRankOrCombination) {
  const auto [is_replica, size] = GetParam();
  TestEngine actual;
  TestEngine model;
  Dice dice(size);
  std::multimap<int, std::string> by_life;
  for (int i = 0; i < size; ++i) {
    const std::string name = std::to_string(i);
    const std::string score = std::to_string(dice.below(size / 2));
    for (TestEngine* each : {&actual, &model}) {
      each->run_request({"ZADD", "z", score, name});
      each->run_request({"SADD", "s", name});
    }
    if (dice.one_in(5)) continue;
    const std::string life =
        std::to_string(by_life.emplace(dice.one_in(60) ? 1 : 2 + dice.below(2), name)->first);
    actual.run_request({"ZPEXPIRE", "z", life, "MEMBERS", "1", name});
    actual.run_request({"SPEXPIRE", "s", life, "MEMBERS", "1", name});
  }
  actual.engine().keyspace.gate().set_hiding(Gate::Hider::Primary, is_replica);

  Grammar grammar;
  grammar.define("n", between(0, size / 2));
  const Grammar::Production count =
      grammar.compile("ZCARD z ; SCARD s ; ZSCORE z <n> ; SISMEMBER s <n>");
  const Grammar::Production look = grammar.compile(
      "ZRANK z <n> | ZREVRANK z <n> | ZCOUNT z <n> <n> | ZRANGE z <n> (<n> | -1) [REV]"
      " | ZRANGE z <n> inf BYSCORE LIMIT (0 | 3) 5 | SINTERCARD 2 s s | ZINTER 2 z s WITHSCORES"
      " | ZDIFF 2 z s | SORT_RO z LIMIT 1 5 | SORT_RO z BY nosort LIMIT 1 5 | SORT_RO s DESC LIMIT "
      "0 5");
  for (int now = 1; now <= 4; ++now) {
    actual.clock.advance(1ms);
    for (auto [dead, end] = by_life.equal_range(now - 1); dead != end; ++dead) {
      model.run_request({"ZREM", "z", dead->second});
      model.run_request({"SREM", "s", dead->second});
    }
    for (int i = 0; i < 25; ++i) {
      std::vector<Request> requests(1);
      (i == 0 ? count : look)(dice, requests);
      for (const Request& each : requests)
        ASSERT_EQ(actual.run_request(each), model.run_request(each)) << render(each);
    }
    const std::string picked = actual.run("ZRANDMEMBER z").text;
    EXPECT_EQ(model.run_request({"SISMEMBER", "s", picked}).integer(), 1);
  }
  EXPECT_EQ(actual.run("ZPOPMIN z 3"), model.run("ZPOPMIN z 3"));
}

INSTANTIATE_TEST_SUITE_P(OnAPrimaryAndAReplica, DeadMembers,
                         testing::Combine(testing::Bool(), testing::Values(40, 6000)));

TEST_F(MemberExpiry, SurvivesSnapshotsAndPayloadsInAFormatOfMayflysOwn) {
  const char* const config = "appendonly no\nsave 60 1";
  restart(config);
  for (const char* each : {"SADD s a b", "SEXPIRE s 9 MEMBERS 1 a", "ZADD z 1 a 2 b",
                           "ZEXPIRE z 9 MEMBERS 1 b", "SAVE"})
    run(each);
  const std::string path = engine().settings.dir + "/dump.rdb";
  EXPECT_TRUE(host.files.contents(path).starts_with("MAYFLY001"));
  restart(config);
  run_request({"RESTORE", "y", "0", run("DUMP z").text});
  expect("STTL s MEMBERS 2 a b", "*[:9, :-1]");
  expect("ZTTL y MEMBERS 2 a b", "*[:-1, :9]");
  run_for(10s);
  run("SAVE");
  EXPECT_TRUE(host.files.contents(path).starts_with("REDIS0011"));
}

TEST_F(MemberExpiry, AndAReplicaThatIsNotMayflyRuleEachOtherOut) {
  run("SADD s a");
  run("SEXPIRE s 9 MEMBERS 1 a");
  const std::string payload = run("DUMP s").text;
  TestClient& redis = connect();
  redis.expect("PSYNC ? -1",
               "-ERR only Mayfly can be a replica while members of sets or sorted sets have "
               "deadlines, as in 's'");
  run("SPERSIST s MEMBERS 1 a");
  redis.send("PSYNC ? -1\r\n");
  for (const Request& each :
       {Request{"SEXPIRE", "s", "9", "MEMBERS", "1", "a"}, Request{"RESTORE", "t", "0", payload}}) {
    EXPECT_THAT(run_request(each).text,
                HasSubstr("while a replica that is not Mayfly is attached"));
  }
  EXPECT_TRUE(redis.is_open());
  disconnect(redis);
  expect("SEXPIRE s 9 MEMBERS 1 a", "*[:1]");
}

TEST_F(Replicated, MemberDeadlinesReachMayflyAndCutOffRedisFurtherDown) {
  TestClient& redis = replica.connect();
  redis.send("PSYNC ? -1\r\n");
  pass(50ms);
  EXPECT_TRUE(redis.is_open());
  primary.run("ZADD z 1 a 2 b");
  primary.run("ZEXPIRE z 9 MEMBERS 1 a");
  pass(50ms);
  EXPECT_FALSE(redis.is_open());
  third.run("REPLICAOF 127.0.0.1 2");
  pass(200ms);
  third.expect("ZTTL z MEMBERS 1 a", "*[:9]");
  pass(10s);
  third.run("REPLICAOF NO ONE");
  third.expect("ZRANGE z 0 -1", "*['b']");
  EXPECT_EQ(third.statistic("expired_subkeys"), 0);
}

}  // namespace
}  // namespace mayfly::test
