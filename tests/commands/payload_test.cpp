// The decoder, through RESTORE: forms that no server at hand still writes, and damage.
#include <gmock/gmock.h>

#include "commands/test_engine.hpp"
#include "server/dispatch/replayer.hpp"
#include "server/engine.hpp"
#include "storage/snapshot/blobs.hpp"
#include "storage/snapshot/encoder.hpp"
#include "support/resp_client.hpp"
#include "support/workload/workload.hpp"

namespace mayfly::test {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

class Payloads : public EngineTest {
 protected:
  RespValue restore(std::string records, char version = 14) {
    (records += version) += '\0';
    const uint64_t checksum = rdb::extend_checksum(0, records);
    records.append(reinterpret_cast<const char*>(&checksum), sizeof checksum);
    return run_request({"RESTORE", "restored", "0", records, "REPLACE"});
  }

  std::string records_of(const std::string& key) {
    const std::string payload = run_request({"DUMP", key}).text;
    return payload.substr(0, payload.size() - 10);
  }
};

TEST_F(Payloads, OfRedis2StillLoad) {
  restore(
      "\x09\x0c\x02\x01"
      "a\x01\x01"
      "b?\x01"
      "c\x00\x00\xff"s,
      2);
  expect("HGETALL restored", "*['a', 'b', 'c', '']");
  restore(
      "\x0a\x15\x15\0\0\0\x11\0\0\0\x03\0"
      "\0\x02hi"
      "\x04\xfe\xfb"
      "\x03\xfe\x7f\xff"s,
      4);
  expect("LRANGE restored 0 -1", "*['hi', '-5', '127']");
  restore(
      "\x03\x02\x01"
      "a\x03"
      "1.5\x01"
      "b\xff"s,
      6);
  expect("ZRANGE restored 0 -1 WITHSCORES", "*['b', '-inf', 'a', '1.5']");
}

TEST_F(Payloads, MayEndAListpacksItemInEitherWay) {
  const std::string item = "\xf0\xfa\x3f\0\0"s + std::string(16378, 'x');
  restore("\x14\x80\0\0\x40\x08\x08\x40\0\0\x01\0"s + item + "\x7f\xff\xff");
  EXPECT_EQ(run("SPOP restored").text.size(), 16378);
  restore("\x14\x80\0\0\x40\x09\x09\x40\0\0\x01\0"s + item + "\0\xff\xff\xff"s);
  EXPECT_EQ(run("SPOP restored").text.size(), 16378);
}

TEST_F(Payloads, ThatMayflyCannotHoldSayWhy) {
  EXPECT_THAT(restore("\x07\x81\x45\xe2\x52\x38\xdf\x91\x2c\x03"s).text, HasSubstr("ReJSON-RL"));
  EXPECT_THAT(restore("\x1c").text, HasSubstr("array"));
  EXPECT_THAT(restore("\x02\x02\x01"
                      "a\x01"
                      "a")
                  .text,
              HasSubstr("twice"));
  EXPECT_THAT(restore("\0\x01v"s, 15).text, HasSubstr("version or checksum"));
}

TEST_F(Payloads, DeclareNoMoreMemoryThanTheyBring) {
  for (const std::string& records : {"\0\x81\x7f\xff\xff\xff\xff\xff\xff\xff"s,
                                     "\0\x80\xff\xff\xff\xff"s, "\0\xc3\x01\x80\xff\xff\xff\xff\0"s,
                                     "\x01\x81\x7f\xff\xff\xff\xff\xff\xff\xff\x01"
                                     "a"s}) {
    EXPECT_THAT(restore(records).text, HasSubstr("Bad data format"));
  }
}

TEST_F(Payloads, MayCountMoreAddedEntriesThanAReplyHolds) {
  const std::string empty_stream = '\x13' + std::string(8, '\0');
  EXPECT_EQ(restore(empty_stream + "\x81\x80\0\0\0\0\0\0\0\0"s).text, "OK");
  EXPECT_EQ(run("XINFO STREAM restored").find("entries-added")->integer(), INT64_MAX);
}

TEST_F(Payloads, KeepAMemberDeadThatWasReplayedWithTheTimeZero) {
  run("HSET hash dead v alive v");
  run("SADD set dead alive");
  run("ZADD zset 1 dead 2 alive");
  Replayer(engine().dispatcher, {})
      .apply(encode_request({"HPEXPIREAT", "hash", "0", "FIELDS", "1", "dead"}) +
             encode_request({"SPEXPIREAT", "set", "0", "MEMBERS", "1", "dead"}) +
             encode_request({"ZPEXPIREAT", "zset", "0", "MEMBERS", "1", "dead"}));
  expect("SAVE", "+OK");
  restart("");
  expect("HKEYS hash", "*['alive']");
  expect("SMEMBERS set", "*['alive']");
  expect("ZRANGE zset 0 -1", "*['alive']");
}

TEST_F(Payloads, CannotMultiplyAStreamsFieldNames) {
  rdb::ListpackWriter run;
  for (const int64_t number : {1000, 0, 1}) run.add(number);
  run.add(std::string(100'000, 'n'));
  run.add(int64_t{0});
  for (int64_t entry = 1; entry <= 1000; ++entry) {
    for (const int64_t number : {int64_t{2}, entry, int64_t{0}, int64_t{7}, int64_t{4}}) {
      run.add(number);
    }
  }
  std::string records;
  const auto append = [&](std::string_view bytes) { records += bytes; };
  rdb::Encoder output(append, false, 1024);
  output.tag(rdb::Tag::Stream1);
  output.length(1);
  output.string(std::string(16, '\0'));
  output.string(run.finish());
  output.finish();
  EXPECT_THAT(restore(records).text, HasSubstr("field names too often"));
}

TEST_F(Payloads, HaveTheLowestVersionThatHoldsThem) {
  const auto version_of = [&](const char* key) {
    run("SAVE");
    const std::string payload = run_request({"DUMP", key}).text;
    return fmt::format("{} {}", int{payload[payload.size() - 10]},
                       host.files.contents(engine().settings.dir + "/dump.rdb").substr(0, 9));
  };
  run("HSETEX h EX 100 FIELDS 1 a 1");
  EXPECT_EQ(version_of("h"), "12 REDIS0012");
  run("HPERSIST h FIELDS 1 a");
  EXPECT_EQ(version_of("h"), "11 REDIS0011");
  run("XADD s 1-1 a b");
  run("XGROUP CREATE s g 0");
  run("XREADGROUP GROUP g c STREAMS s >");
  EXPECT_EQ(version_of("s"), "11 REDIS0011");
  run("XNACK s g FAIL IDS 1 1-1");
  EXPECT_EQ(version_of("s"), "14 REDIS0014");
}

// Whatever is accepted has to be a value that can be saved and loaded again.
TEST_F(Payloads, WithDamageAreRefusedOrGiveASoundValue) {
  Workload workload(5);
  Dice dice(5);
  int refused = 0;
  for (int round = 0; round < 40; ++round) {
    for (const Step& step : workload.next(200)) {
      client().send(encode_request(step.request));
      if (client().state().blocked) advance(1s);
      client().receive();
    }
    for (const RespValue& key : run("KEYS *").elements) {
      const std::string records = records_of(key.text);
      ASSERT_EQ(restore(records).text, "OK");
      for (int attempt = 0; attempt < 10; ++attempt) {
        std::string damaged = records;
        damaged[dice.below(damaged.size())] = static_cast<char>(dice.below(256));
        if (dice.one_in(8)) damaged.resize(dice.below(damaged.size()));
        if (restore(damaged).is_error()) {
          ++refused;
        } else if (run("EXISTS restored").integer() == 1) {
          ASSERT_EQ(restore(records_of("restored")).text, "OK");
        }
      }
    }
  }
  EXPECT_GT(refused, 500);
}

}  // namespace
}  // namespace mayfly::test
