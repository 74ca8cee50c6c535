// The rules that set deadlines.
#include <set>

#include <gmock/gmock.h>

#include "commands/replicated.hpp"
#include "protocol/glob.hpp"
#include "support/workload/grammar.hpp"

namespace mayfly::test {
namespace {

// For each type: a write that creates `k` or changes it, and a read of it.
constexpr std::pair<const char*, const char*> kEveryType[] = {{"INCR k", "GET k"},
                                                              {"APPEND k x", "STRLEN k"},
                                                              {"SETBIT k 9 1", "BITCOUNT k"},
                                                              {"PFADD k a", "PFCOUNT k"},
                                                              {"HINCRBY k f 1", "HGET k f"},
                                                              {"RPUSH k a", "LRANGE k 0 -1"},
                                                              {"SADD k a", "SISMEMBER k a"},
                                                              {"ZINCRBY k 1 a", "ZRANGE k 0 -1"},
                                                              {"XADD k * f v", "XLEN k"},
                                                              {"INCRBYFLOAT k 1.5", "MGET k"},
                                                              {"GEOADD k 1 2 a", "GEOPOS k a"}};

// Each gives `k` a whole new value without a deadline, from the keys that seed() makes.
constexpr const char* kReplacements[] = {
    "SET k v",          "SET k v KEEPTTL",    "MSET other 1 k v",  "MSETEX 1 k v",
    "RENAME string k",  "COPY set k REPLACE", "SUNIONSTORE k set", "ZUNIONSTORE k 1 set",
    "SORT set STORE k", "BITOP NOT k string", "GETSET k v"};

class Ruled : public EngineTest {
 protected:
  void rule(const std::string& rules) {
    ASSERT_EQ(run_request({"CONFIG", "SET", "expire-rule", rules}).text, "OK");
  }

  void seed() {
    run("SET string 1");
    run("SADD set 1");
  }

  int64_t left(std::string_view key = "k") { return run(fmt::format("PTTL {}", key)).integer(); }
};

TEST_F(Ruled, ANewKeyOfAnyTypeGetsTheDefaultAndPersistThenHolds) {
  rule("k default-ttl 10s");
  for (const auto& [write, read] : kEveryType) {
    SCOPED_TRACE(write);
    run("DEL k");
    run(write);
    advance(1s);
    run(write);
    run(read);
    EXPECT_EQ(left(), 9000);
    expect("PERSIST k", ":1");
    run(write);
    EXPECT_EQ(left(), -1);
  }
}

TEST_F(Ruled, AWholeNewValueGetsTheDefaultUnlessItBringsADeadline) {
  rule("k default-ttl 10s");
  for (const char* write : kReplacements) {
    seed();
    run("SET k old");
    run("PERSIST k");
    run(write);
    EXPECT_EQ(left(), 10'000) << write;
  }
  const std::string payload = run("DUMP set").text;
  run_request({"RESTORE", "k", "0", payload, "REPLACE"});
  EXPECT_EQ(left(), 10'000);
  run_request({"RESTORE", "k", "70", payload, "REPLACE"});
  EXPECT_EQ(left(), 70);
  run("SET timed v EX 99");
  run("RENAME timed k");
  EXPECT_EQ(left(), 99'000);
  run("PERSIST k");
  run("MOVE k 5");
  run("SELECT 5");
  EXPECT_EQ(left(), 10'000);
}

TEST_F(Ruled, TheFirstMatchingRuleApplies) {
  rule("a:keep:* exempt; a:* default-ttl 1m\n* default-ttl 2s");
  run("MSET a:keep:1 v a:1 v b v");
  EXPECT_EQ(left("a:keep:1"), -1);
  EXPECT_EQ(left("a:1"), 60'000);
  EXPECT_EQ(left("b"), 2000);
  rule("");
  run("SET b v");
  EXPECT_EQ(left("b"), -1);
}

TEST_F(Ruled, TransactionsAndScriptsSeeTheDeadlineAtOnce) {
  rule("k* default-ttl 10s");
  run("MULTI");
  for (const char* each : {"HSET k f v", "TTL k", "PERSIST k", "HSET k g v"}) run(each);
  expect("EXEC", "*[:1, :10, :1, :1]");
  EXPECT_EQ(left(), -1);
  expect("EVAL \"redis.call('INCR', 'k2') return redis.call('TTL', 'k2')\" 0", ":10");
}

TEST_F(Ruled, NoWriteLeavesALongerLifeThanTheMaximum) {
  for (const auto& [write, read] : kEveryType) {
    rule("");
    run("DEL k");
    run(write);
    rule("k max-ttl 10s");
    run(read);
    EXPECT_EQ(left(), -1) << read;
    run("EXPIRE k 11");
    EXPECT_EQ(left(), 10'000) << write;
  }
  for (const char* write : {"SET k v EX 99", "GETEX k EX 99", "PEXPIREAT k 9000000000000",
                            "SET k 1", "INCREX k EX 99"}) {
    advance(1s);
    run(write);
    EXPECT_EQ(left(), 10'000) << write;
  }
  for (const char* write : {"PERSIST k", "GETEX k PERSIST", "INCREX k PERSIST"}) {
    expect(write, "-ERR this key cannot be made persistent: its expire-rule has a max-ttl");
  }
  expect("GET k", "'2'");
  run("EXPIRE k 3");
  run("INCR k");
  EXPECT_EQ(left(), 3000);
}

TEST_F(Ruled, JitterSpreadsOnlyDefaults) {
  rule("capped default-ttl 10s max-ttl 10s jitter 100%; * default-ttl 10s jitter 10%");
  std::set<int64_t> lives;
  for (int i = 0; i < 300; ++i) {
    run(i % 2 == 0 ? "SET k v" : "MSET k v");
    lives.insert(left());
  }
  EXPECT_THAT(*lives.begin(), testing::AllOf(testing::Ge(10'000), testing::Lt(10'050)));
  EXPECT_THAT(*lives.rbegin(), testing::AllOf(testing::Gt(10'950), testing::Le(11'000)));
  run("SET k v EX 10");
  EXPECT_EQ(left(), 10'000);
  run("SET capped v");
  EXPECT_EQ(left("capped"), 10'000);
}

TEST_F(Ruled, AUseOfAnyTypeRenewsASlidingKey) {
  rule("k default-ttl 16s sliding");
  for (const auto& [write, read] : kEveryType) {
    run("DEL k");
    run(write);
    for (const char* use : {read, write}) {
      advance(10s);
      run(use);
      EXPECT_EQ(left(), 17'000) << use;
    }
  }
}

TEST_F(Ruled, HotReadsAreLoggedOnceASixteenth) {
  rule("k default-ttl 16s sliding");
  run("SET k v PX 5");
  EXPECT_EQ(left(), 5);
  for (int i = 0; i < 1000; ++i) {
    run("GET k");
    ASSERT_GE(left(), 16'000);
    advance(10ms);
  }
  EXPECT_EQ(statistic("expire_rule_renewals"), 10);
}

TEST_F(Ruled, LookingAtAKeyOrTimingItIsNoUse) {
  rule("k default-ttl 16s sliding");
  run("HSET k f v");
  advance(10s);
  for (const char* each : {"TTL k", "EXISTS k", "TYPE k", "SCAN 0", "KEYS *", "HSCAN k 0",
                           "HTTL k FIELDS 1 f", "OBJECT ENCODING k", "MEMORY USAGE k",
                           "EXPIRE k 1 NX", "SET k v NX", "GET k", "EXPIRY NEXT"}) {
    run(each);
    EXPECT_EQ(left(), 6000) << each;
  }
  run("SET k v EX 3");
  run("GETEX k EX 2");
  EXPECT_EQ(left(), 2000);
  run("PERSIST k");
  run("GET k");
  EXPECT_EQ(left(), -1);
}

TEST_F(Ruled, ARenewalDisturbsNobody) {
  restart("appendonly yes\nnotify-keyspace-events AK\nexpire-rule k default-ttl 16s sliding");
  run("SET k v");
  TestClient& watcher = connect();
  for (const char* each : {"HELLO 3", "CLIENT TRACKING ON", "GET k", "WATCH k", "PSUBSCRIBE *"})
    watcher.run(each);
  advance(10s);
  expect("GET k", "'v'");
  EXPECT_TRUE(watcher.receive().empty());
  watcher.run("MULTI");
  watcher.expect("EXEC", "*[]");

  host.files.failing_action = "write";
  advance(10s);
  expect("EVAL_RO \"return redis.call('GET', 'k')\" 0", "'v'");
  host.files.heal();
  run_for(2s);
  restart("appendonly yes");
  EXPECT_EQ(left(), 15'000);
}

TEST_F(Ruled, AWriteAndItsDeadlineAreOneStepInTheLog) {
  rule("k* default-ttl 10s");
  take_effects();
  run("SET k v");
  EXPECT_THAT(take_effects(),
              testing::EndsWith(encode_request({"SET", "k", "v", "PXAT", "1800000010000"})));
  run("SADD k2 v");
  EXPECT_EQ(take_effects(), encode_request({"MULTI"}) + encode_request({"SADD", "k2", "v"}) +
                                encode_request({"PEXPIREAT", "k2", "1800000010000"}) +
                                encode_request({"EXEC"}));
}

TEST_F(Ruled, AReplayIgnoresRules) {
  restart("appendonly yes");
  run("SET k v");
  restart("appendonly yes\nexpire-rule k max-ttl 1s");
  EXPECT_EQ(left(), -1);
}

TEST_F(Replicated, RulesActOnlyOnThePrimary) {
  replica.run("CONFIG SET expire-rule \"* default-ttl 16s sliding\" replica-read-only no");
  primary.run("SET lasting v");
  primary.run("SET timed v EX 5");
  pass(50ms);
  replica.run("SET local v");
  replica.run("GET timed");
  replica.expect("TTL timed", ":5");
  replica.expect("TTL lasting", ":-1");
  replica.expect("TTL local", ":-1");
  replica.run("REPLICAOF NO ONE");
  replica.run("GET timed");
  replica.expect("TTL timed", ":17");
}

TEST(RuleSet, MatchesAsTheGlobsDo) {
  Dice dice(5);
  const Terminal literal = text_of(std::string("aaaaaab\0", 8), 0, 11);
  const Terminal special = one_of({"", "*", "*", "*", "?", "[ab]", "[^a", "\\", "\\*", "]"});
  int matches = 0;
  for (int round = 0; round < 20'000; ++round) {
    const std::string head = literal(dice);
    const std::string tail = dice.one_in(2) ? literal(dice) : "";
    const auto around = [&](std::string middle) { return middle.insert(0, head).append(tail); };
    const RuleSet rules({{around(special(dice))}, {literal(dice) + special(dice)}});
    for (const std::string& name : {around(""), around(literal(dice)), literal(dice)}) {
      const auto first = std::ranges::find_if(
          rules.all(), [&](const ExpireRule& each) { return glob_matches(each.pattern, name); });
      matches += first != rules.all().end() ? 1 : 0;
      ASSERT_EQ(rules.match(name), first != rules.all().end() ? &*first : nullptr)
          << render(Request{name, rules.all()[0].pattern, rules.all()[1].pattern});
    }
  }
  EXPECT_GT(matches, 10'000);
}

}  // namespace
}  // namespace mayfly::test
