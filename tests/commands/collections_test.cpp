// What depends on time or on other clients: blocking, field deadlines, and freeing in slices.
#include <fmt/format.h>

#include "commands/test_engine.hpp"
#include "server/engine.hpp"

namespace mayfly::test {
namespace {

class Blocking : public EngineTest {
 protected:
  TestClient& waiting(std::string_view command) {
    TestClient& waiter = connect();
    waiter.send(fmt::format("{}\r\n", command));
    EXPECT_EQ(replies_to(waiter), "") << command;
    return waiter;
  }

  static std::string replies_to(TestClient& waiter) {
    waiter.send("");
    std::string shown;
    for (const RespValue& reply : waiter.receive()) shown += render(reply);
    std::erase(shown, '"');
    return shown;
  }
};

TEST_F(Blocking, TheFirstToComeIsServedFirstAndBeforeThePushersNextCommand) {
  TestClient& first = waiting("BLPOP other q 0");
  TestClient& second = waiting("BRPOP q 0");
  TestClient& third = waiting("BLMPOP 0 1 q LEFT COUNT 5");
  EXPECT_EQ(statistic("blocked_clients"), 3);
  client().send("RPUSH q a b\r\nLLEN q\r\n");
  EXPECT_EQ(replies_to(client()), ":2:0");
  EXPECT_EQ(replies_to(first), "*[q, a]");
  EXPECT_EQ(replies_to(second), "*[q, b]");
  EXPECT_EQ(replies_to(third), "");
  run("RPUSH q c d");
  EXPECT_EQ(replies_to(third), "*[q, *[c, d]]");
  EXPECT_EQ(statistic("total_blocking_keys"), 0);
}

TEST_F(Blocking, AFractionalTimeoutNeedsNoTickAndReleasesLaterRequests) {
  configure("hz 1");
  TestClient& waiter = waiting("BZPOPMIN z 0.032\r\nPING");
  advance(31999us);
  EXPECT_EQ(replies_to(waiter), "");
  advance(1us);
  EXPECT_EQ(replies_to(waiter), "*nil+PONG");
}

TEST_F(Blocking, AMoveServesTheNextWaiterInTurn) {
  TestClient& last = waiting("BLPOP c 0");
  TestClient& middle = waiting("BRPOPLPUSH b c 0");
  TestClient& first = waiting("BLMOVE a b LEFT LEFT 0");
  take_effects();
  run("LPUSH a x");
  EXPECT_EQ(replies_to(first) + replies_to(middle) + replies_to(last), "xx*[c, x]");
  EXPECT_EQ(take_effects(), encode_request({"SELECT", "0"}) + encode_request({"LPUSH", "a", "x"}) +
                                encode_request({"LMOVE", "a", "b", "LEFT", "LEFT"}) +
                                encode_request({"LMOVE", "b", "c", "RIGHT", "LEFT"}) +
                                encode_request({"LPOP", "c", "1"}));
}

TEST_F(Blocking, AMoveToAnotherTypeFailsAndLosesNothing) {
  TestClient& mover = waiting("BLMOVE a b LEFT LEFT 0");
  run("SET b text");
  run("LPUSH a x");
  EXPECT_TRUE(replies_to(mover).starts_with("-WRONGTYPE"));
  expect("LLEN a", ":1");
}

TEST_F(Blocking, OnlyTheRightTypeInTheRightDatabaseWakesAClient) {
  TestClient& waiter = waiting("BZPOPMAX k 0");
  run("RPUSH k x");
  run("SELECT 1");
  run("ZADD source 1 m");
  run("RENAME source k");
  EXPECT_EQ(replies_to(waiter), "");
  run("SWAPDB 0 1");
  EXPECT_EQ(replies_to(waiter), "*[k, m, 1]");
}

TEST_F(Blocking, AClientThatHasGoneConsumesNothing) {
  disconnect(waiting("BLPOP q 0"));
  const uint64_t killed = waiting("BLPOP q 0").state().id;
  run(fmt::format("CLIENT KILL ID {}", killed));
  run("RPUSH q x");
  expect("LLEN q", ":1");
}

TEST_F(Blocking, ClientUnblockEndsAWaitEitherWay) {
  TestClient& first = waiting("BLPOP q 0");
  TestClient& second = waiting("BLPOP q 0");
  expect("CLIENT UNBLOCK 1", ":1");
  expect("CLIENT UNBLOCK 1", ":0");
  expect("CLIENT UNBLOCK 2 ERROR", ":1");
  EXPECT_EQ(replies_to(first), "*nil");
  EXPECT_TRUE(replies_to(second).starts_with("-UNBLOCKED"));
}

TEST_F(Blocking, AWaitingClientIsNotIdle) {
  configure("timeout 1");
  TestClient& waiter = waiting("BLPOP q 0");
  run_for(5s);
  EXPECT_TRUE(waiter.is_open());
}

class Collection : public EngineTest {
 protected:
  // Sends `pattern` with each number below `count` in it.
  void repeat(int count, std::string_view pattern) {
    std::string requests;
    for (int i = 0; i < count; ++i) requests += fmt::format(fmt::runtime(pattern), i) + "\r\n";
    client().send(requests);
    for (const RespValue& reply : client().receive()) ASSERT_FALSE(reply.is_error()) << reply;
  }
};

using FieldExpiry = Collection;

TEST_F(FieldExpiry, AFieldLivesThroughItsLastMillisecondAndTheKeyGoesWithTheLast) {
  run("HSETEX h PX 10 FIELDS 1 a 1");
  run("HSETEX h PX 20 FIELDS 1 b 2");
  advance(10ms);
  expect("HLEN h", ":2");
  advance(1ms);
  expect("HGETALL h", "*['b', '2']");
  expect("HINCRBY h b 1", ":3");
  expect("HPTTL h FIELDS 2 a b", "*[:-2, :9]");
  advance(10ms);
  expect("KEYS *", "*[]");
  expect("EXISTS h", ":0");
  EXPECT_EQ(statistic("expired_subkeys"), 2);
}

TEST_F(FieldExpiry, OneTickFreesTheFewDeadFieldsOfSmallAndLargeHashes) {
  repeat(3000, "HSETEX small{} EX 3600 FIELDS 1 f v");
  repeat(3000, "HSETEX large EX 3600 FIELDS 1 f{} v");
  run("HPEXPIRE small7 5 FIELDS 1 f");
  run("HPEXPIRE large 5 FIELDS 2 f7 f8");
  run_for(100ms);
  EXPECT_EQ(statistic("expired_subkeys_active"), 3);
  expect("DBSIZE", ":3000");
  advance(1h);
  tick();
  expect("INFO keyspace", "'# Keyspace\\x0d\\x0a'");
}

TEST_F(FieldExpiry, TheSampledCycleAloneFreesFieldsToo) {
  configure("active-expire-sweep no");
  repeat(100, "HSETEX h{} PX 5 FIELDS 1 f v");
  run_for(100ms);
  expect("DBSIZE", ":0");
}

TEST_F(FieldExpiry, DeadlinesFollowAHashWhereverItGoes) {
  repeat(4, "HSETEX h{} PX 150 FIELDS 1 f v");
  for (const char* command :
       {"RENAME h0 renamed", "COPY h1 copied DB 2", "MOVE h2 3", "SWAPDB 2 4", "SET h3 replaced"}) {
    run(command);
  }
  run_for(200ms);
  EXPECT_EQ(statistic("expired_subkeys_active"), 4);
  expect("KEYS *", "*['h3']");
}

TEST_F(FieldExpiry, AMassExpiryIsUnseenAtOnceButFreedInSteps) {
  repeat(50'000, "HSETEX h PX 5 FIELDS 1 f{} 7");
  run("HSET h survivor v");
  advance(6ms);
  expect("HGET h f49999", "$nil");
  EXPECT_LT(statistic("expired_subkeys"), 5000);
  expect("HKEYS h", "*['survivor']");
  expect("HRANDFIELD h", "'survivor'");
  expect("HINCRBY h f123 1", ":1");
  tick();
  expect("HLEN h", ":2");
}

TEST_F(FieldExpiry, IsReplayedAsHdel) {
  run("HSETEX h PX 5 FIELDS 1 f v");
  take_effects();
  run_for(100ms);
  EXPECT_EQ(take_effects(), encode_request({"SELECT", "0"}) + encode_request({"HDEL", "h", "f"}));
}

TEST_F(Collection, ALargeValueIsFreedAfterTheReplyAndInManySteps) {
  for (const char* filler : {"HSET k f{} v", "SADD k m{}", "ZADD k {0} m{0}", "RPUSH k {:.<999}"}) {
    const int64_t empty = statistic("slabs_used_bytes");
    repeat(20'000, filler);
    const int64_t full = statistic("slabs_used_bytes");
    run("DEL k");
    EXPECT_GT(statistic("slabs_used_bytes"), full - 1000) << filler;
    int steps = 0;
    for (Trash& trash = engine().keyspace.arena().trash; !trash.empty(); ++steps) {
      trash.release_some();
    }
    EXPECT_GT(steps, 5) << filler;
    EXPECT_EQ(statistic("slabs_used_bytes"), empty) << filler;
  }
}

TEST_F(Collection, ANegativeCountIsBounded) {
  run("ZADD z 1 m");
  expect("SRANDMEMBER missing -1000000000", "*[]");
  run_request({"SADD", "wide", std::string(1000, 'm')});
  expect("SRANDMEMBER wide -10000000", "-ERR value is out of range");
  run("SADD s m");
  expect("SRANDMEMBER s -3", "*['m', 'm', 'm']");
  expect("SRANDMEMBER s -10000001", "-ERR value is out of range");
  expect("ZRANDMEMBER z -4611686018427387904", "-ERR value is out of range");
}

}  // namespace
}  // namespace mayfly::test
