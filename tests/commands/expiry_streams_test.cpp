#include <gmock/gmock.h>

#include "commands/replicated.hpp"

namespace mayfly::test {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAre;

constexpr const char* kAlwaysLogged = "appendonly yes\nexpire-rule job* stream done";

// One field of each entry of the stream `done`.
std::vector<std::string> recorded(TestEngine& server, std::string_view field = "key") {
  std::vector<std::string> values;
  for (const RespValue& entry : server.run("XRANGE done - +").elements) {
    const RespValue* const value = entry.elements.at(1).find(field);
    values.push_back(value != nullptr ? value->text : "(none)");
  }
  return values;
}

class ExpiryStream : public testing::Test, public TestEngine {
 protected:
  ExpiryStream() : TestEngine("expire-rule job* stream done with-value") {}

  std::string value_after(std::string_view write) {
    run("DEL done");
    run(write);
    run("PEXPIRE job 1");
    run_for(200ms);
    return recorded(*this, "value").at(0);
  }
};

TEST_F(ExpiryStream, GetsAnEntryInTheKeysDatabaseForEachExpiryAndNothingElse) {
  run("SELECT 3");
  for (const char* each : {"SET job1 v PX 10", "SET other v PX 10", "SET job2 v PX 10", "DEL job2",
                           "SET job3 v", "EXPIRE job3 0"})
    run(each);
  run_for(100ms);
  expect("XRANGE done - +",
         "*[*['1800000000100-0', *['key', 'job1', 'type', 'string', 'deadline', '1800000000010', "
         "'value', 'v']]]");
  run("SELECT 0");
  expect("EXISTS done", ":0");
}

TEST_F(ExpiryStream, HasCollectionsAsJson) {
  EXPECT_EQ(value_after("HSET job name \"a\\\"\\n\\x00\\xc3\\xa9\" n 1"),
            "{\"name\":\"a\\\"\\n\\u0000\xc3\xa9\",\"n\":\"1\"}");
  EXPECT_EQ(value_after("RPUSH job a \"\" a"), R"(["a","","a"])");
  EXPECT_EQ(value_after("SADD job x"), R"(["x"])");
  EXPECT_EQ(value_after("ZADD job 1.5 a -inf b 2 c"), R"({"b":"-inf","a":1.5,"c":2})");
  EXPECT_EQ(value_after("XADD job 5-1 f v"), R"({"5-1":{"f":"v"}})");
  EXPECT_EQ(value_after("HSETEX job PX 5 FIELDS 1 outlives key"), R"({"outlives":"key"})");
}

TEST_F(ExpiryStream, HasNothingOfAKeyWhoseLastMemberDiedFirst) {
  for (const char* each : {"SADD job a", "SPEXPIRE job 1 MEMBERS 1 a", "PEXPIRE job 2"}) run(each);
  clock.advance(1s);
  expect("EXISTS job done", ":0");
  expect("DBSIZE", ":0");
}

TEST_F(ExpiryStream, HearsOfADeadKeyInATransactionThatStartsAPause) {
  run("SET job old PX 1");
  clock.advance(2ms);
  for (const char* each : {"MULTI", "CLIENT PAUSE 100 WRITE", "SET job new", "EXEC"}) run(each);
  EXPECT_THAT(recorded(*this, "value"), ElementsAre("old"));
  EXPECT_EQ(engine().keyspace.gate().mode(), ExpiryMode::Hide);
}

TEST_F(ExpiryStream, SaysWhenAValueIsLeftOut) {
  EXPECT_EQ(value_after("SETRANGE job 262143 x").size(), 262'144);
  for (const char* write :
       {"SETRANGE job 262144 x",
        "EVAL \"for i = 1, 30000 do redis.call('HSET', 'job', i, i) end\" 0",
        "EVAL \"redis.call('XADD', 'job', '*', 'f', string.rep('x', 300000))\" 0"}) {
    EXPECT_EQ(value_after(write), "(none)");
    EXPECT_THAT(recorded(*this, "value-omitted"), ElementsAre("too large"));
  }
}

TEST_F(ExpiryStream, HearsOfADeadKeyHoweverItIsFound) {
  run("SET source v");
  int count = 0;
  for (const char* finder :
       {"GET job", "SET job new", "DEL job", "KEYS *", "SCAN 0", "COPY source job", "WATCH job",
        "LPUSH job a", "EVAL \"return redis.call('EXISTS', 'job')\" 0"}) {
    run("SET job old PX 1");
    clock.advance(2ms);
    run(finder);
    EXPECT_EQ(recorded(*this, "value"), std::vector<std::string>(++count, "old")) << finder;
  }
}

TEST_F(ExpiryStream, WakesAConsumerAtTheDeadlineWhateverTheTick) {
  run("CONFIG SET hz 1");
  run("XGROUP CREATE done g $ MKSTREAM");
  TestClient& consumer = connect();
  consumer.send("XREADGROUP GROUP g c BLOCK 0 STREAMS done >\r\n");
  run("SET job v PX 30");
  EXPECT_EQ(engine().next_alarm(), clock.steady() + 31ms);
  advance(31ms);
  engine().cron.run_slice();
  advance(0ms);
  EXPECT_EQ(consumer.receive().size(), 1);
}

TEST_F(ExpiryStream, CountsWhatMaxlenTakesUnread) {
  run("CONFIG SET expire-rule \"job* stream done maxlen 150\"");
  const auto expire = [&](int count) {
    for (int i = 0; i < count; ++i) run(fmt::format("SET job{} v PX 1", i));
    run_for(100ms);
  };
  run("XGROUP CREATE done quick 0 MKSTREAM");
  run("XGROUP CREATE done slow 0");
  expire(150);
  run("XREADGROUP GROUP quick c STREAMS done >");
  run("XREADGROUP GROUP slow c COUNT 30 STREAMS done >");
  expire(850);
  const int64_t kept = run("XLEN done").integer();
  EXPECT_THAT(kept, testing::AllOf(testing::Ge(150), testing::Lt(250)));
  EXPECT_EQ(statistic("expiry_stream_trimmed_unread"), 1000 - kept - 30);
  EXPECT_EQ(statistic("expiry_stream_entries"), 1000);
}

TEST_F(ExpiryStream, LeavesAnotherTypeAloneAndCountsTheLoss) {
  run("SET done mine");
  run("SET job v PX 1");
  run_for(100ms);
  expect("MGET done job", "*['mine', $nil]");
  run("DEL done");
  run("XADD done 18446744073709551615-18446744073709551615 f v");
  run("SET job v PX 1");
  run_for(100ms);
  EXPECT_EQ(statistic("expiry_stream_undelivered"), 2);
}

TEST_F(ExpiryStream, IsExemptFromRulesAndEvictionAndGrowsPastMaxmemory) {
  run("CONFIG SET expire-rule \"* max-ttl 1h stream done\" maxmemory-policy allkeys-random");
  run("SET first v PX 1");
  run_for(100ms);
  expect("TTL done", ":-1");
  run("SET evicted v");
  run("CONFIG SET maxmemory 1");
  expect("SET k v", "-OOM...");
  expect("KEYS *", "*['done']");
  EXPECT_EQ(statistic("expiry_stream_evicted_keys"), 1);

  run("CONFIG SET maxmemory 0");
  run("SET second v PX 1");
  run("CONFIG SET maxmemory-policy noeviction maxmemory 1");
  clock.advance(2ms);
  expect("SET k v", "-OOM...");
  EXPECT_THAT(recorded(*this), ElementsAre("first", "second"));
}

TEST_F(ExpiryStream, HasOneEntryForEachExpiryWhereverTheLogIsCut) {
  restart(kAlwaysLogged);
  for (const char* each :
       {"SET job1 v PX 5", "HSET job2 f v", "PEXPIRE job2 5", "SET job3 v PX 500"})
    run(each);
  const std::string path = engine().settings.dir + "/appendonlydir/appendonly.aof.1.incr.aof";
  const size_t start = host.files.contents(path).size();
  clock.advance(10ms);
  run("SET job1 anew");
  tick();
  const std::string log = host.files.contents(path);
  clock.advance(1s);
  for (size_t size = start; size <= log.size(); ++size) {
    host.files.contents(path) = log.substr(0, size);
    restart(kAlwaysLogged);
    tick();
    ASSERT_THAT(recorded(*this), UnorderedElementsAre("job1", "job2", "job3")) << size;
  }
}

class ReplicatedStream : public Replicated {
 protected:
  ReplicatedStream() {
    for (Node* node : {&primary, &replica})
      node->run("CONFIG SET expire-rule \"job* stream done\"");
    primary.run("SET job1 v PX 100");
    primary.run("SET job2 v PX 1000");
    primary.run("SET job3 v EX 100");
    pass(500ms);
    replica.wire.is_stalled = true;
  }
};

TEST_F(ReplicatedStream, APromotedReplicaMakesTheEntriesThatNeverReachedIt) {
  pass(5s);
  EXPECT_THAT(recorded(replica), ElementsAre("job1"));
  replica.run("REPLICAOF NO ONE");
  pass(200s);
  EXPECT_THAT(recorded(replica), ElementsAre("job1", "job2", "job3"));
}

TEST_F(ReplicatedStream, ACutOffReplicaRecordsWhatItReclaims) {
  pass(70s);
  ASSERT_EQ(replica.info("replica_expires_alone"), "1");
  replica.run("REPLICAOF NO ONE");
  pass(40s);
  EXPECT_THAT(recorded(replica), ElementsAre("job1", "job2", "job3"));
}

TEST_F(ReplicatedStream, ACutOffReplicaThatReturnsHasThePrimarysEntries) {
  pass(70s);
  replica.wire.is_stalled = false;
  pass(40s);
  EXPECT_THAT(recorded(replica), ElementsAre("job1", "job2", "job3"));
  EXPECT_EQ(replica.run("XRANGE done - +"), primary.run("XRANGE done - +"));
}

}  // namespace
}  // namespace mayfly::test
