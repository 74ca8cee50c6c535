// What random commands cannot pin down about streams: time, blocking, chunks and large sizes.
#include <random>
#include <set>

#include <fmt/format.h>

#include "commands/test_engine.hpp"
#include "server/engine.hpp"
#include "storage/types/stream.hpp"

namespace mayfly::test {
namespace {

class Streams : public EngineTest {
 protected:
  // Appends 1-0, 2-0 and so on to "s".
  void fill(int count) {
    for (int id = 1; id <= count; ++id) run(fmt::format("XADD s {} f v", id));
  }

  TestClient& blocked_on(const std::string& command) {
    TestClient& waiter = connect();
    waiter.send(command + "\r\n");
    expect_received(waiter, "");
    return waiter;
  }

  static void expect_received(TestClient& waiter, std::string_view expected,
                              Location at = Location::current()) {
    std::string shown;
    for (const RespValue& reply : waiter.receive()) shown += render(reply);
    std::ranges::replace(shown, '"', '\'');
    EXPECT_EQ(shown, expected) << "line " << at.line();
  }
};

TEST_F(Streams, IdsFollowTheClockButNeverFall) {
  expect("XADD s * f v", "'1800000000000-0'");
  expect("XADD s * f v", "'1800000000000-1'");
  advance(5ms);
  expect("XADD s * f v", "'1800000000005-0'");
  run("XADD s 1900000000000-18446744073709551615 f v");
  expect("XADD s 1900000000000-* f v", "-ERR The ID specified in XADD is equal or smaller...");
  expect("XADD s * f v", "'1900000000001-0'");
  run("XADD s 18446744073709551615-18446744073709551615 f v");
  expect("XADD s * f v", "-ERR The stream has exhausted the last possible ID...");
}

TEST_F(Streams, TheCountOfAddedEntriesStopsAtItsLimitAndStillLoads) {
  restart("appendonly yes");
  run("XGROUP CREATE s g 0 MKSTREAM");
  run("XSETID s 1 ENTRIESADDED 9223372036854775807");
  run("XADD s 2 f v");
  run("XREADGROUP GROUP g c STREAMS s >");
  const auto counts = [&] {
    return std::pair(run("XINFO STREAM s").find("entries-added")->text,
                     run("XINFO GROUPS s").elements.at(0).find("entries-read")->text);
  };
  const std::pair<std::string, std::string> limits{"9223372036854775807", "9223372036854775807"};
  EXPECT_EQ(counts(), limits);
  restart("appendonly yes");
  EXPECT_EQ(counts(), limits);
  run("SAVE");
  restart("appendonly no");
  EXPECT_EQ(counts(), limits);
}

TEST_F(Streams, IdempotentProducersAreRefused) {
  expect("XADD s IDMP producer 1 * f v", "-ERR Mayfly does not support...");
  expect("XADD s IDMPAUTO producer * f v", "-ERR Mayfly does not support...");
  expect("EXISTS s", ":0");
}

TEST_F(Streams, ApproximateTrimsTakeWholeChunksUpToTheirLimit) {
  fill(1000);
  expect("XTRIM s MAXLEN ~ 901", ":0");
  expect("XTRIM s MAXLEN ~ 850", ":100");
  expect("XTRIM s MINID ~ 200", ":0");
  expect("XTRIM s MINID ~ 201", ":100");
  expect("XTRIM s MAXLEN ~ 0 LIMIT 250", ":200");
  expect("XTRIM s MINID 555", ":154");
  expect("XRANGE s - + COUNT 1", "*[*['555-0', *['f', 'v']]]");
}

TEST_F(Streams, AnAckedTrimStepsOverPendingEntriesAndStopsAtUnreadOnes) {
  fill(300);
  run("XGROUP CREATE s g 0");
  run("XREADGROUP GROUP g c COUNT 150 STREAMS s >");
  run("XREADGROUP GROUP g c COUNT 100 NOACK STREAMS s >");
  expect("XTRIM s MAXLEN 0 ACKED", ":100");
  expect("XLEN s", ":200");
}

TEST_F(Streams, EntriesAreClaimedOnceTheyHaveWaited) {
  fill(3);
  run("XGROUP CREATE s g 0");
  run("XREADGROUP GROUP g a STREAMS s >");
  advance(99ms);
  expect("XCLAIM s g b 100 1", "*[]");
  expect("XINFO CONSUMERS s g",
         "*[*['name', 'a', 'pending', :3, 'idle', :99, 'inactive', :99], "
         "*['name', 'b', 'pending', :0, 'idle', :0, 'inactive', :-1]]");
  advance(1ms);
  expect("XCLAIM s g b 100 3 IDLE 500 JUSTID", "*['3-0']");
  expect("XAUTOCLAIM s g b 100 0 COUNT 1 JUSTID", "*['2-0', *['1-0'], *[]]");
  expect("XPENDING s g IDLE 1 - + 9", "*[*['2-0', 'a', :100, :1], *['3-0', 'b', :500, :1]]");
  expect("XREADGROUP GROUP g c CLAIM 100 STREAMS s >",
         "*[*['s', *[*['3-0', *['f', 'v'], :500, :1], *['2-0', *['f', 'v'], :100, :1]]]]");
}

TEST_F(Streams, EveryBlockedReaderGetsWhatCameAfterItBlocked) {
  fill(1);
  TestClient& first = blocked_on("XREAD BLOCK 0 STREAMS other s $ $");
  TestClient& second = blocked_on("XREAD BLOCK 0 STREAMS s 1");
  TestClient& ahead = blocked_on("XREAD BLOCK 50 STREAMS s 2");
  run("DEL s");
  run("XADD s 2 f v");
  expect_received(first, "*[*['s', *[*['2-0', *['f', 'v']]]]]");
  expect_received(second, "*[*['s', *[*['2-0', *['f', 'v']]]]]");
  expect_received(ahead, "");
  advance(50ms);
  expect_received(ahead, "*nil");
}

TEST_F(Streams, BlockedConsumersAreServedInTurn) {
  run("XGROUP CREATE s g $ MKSTREAM");
  TestClient& first = blocked_on("XREADGROUP GROUP g a BLOCK 0 STREAMS s >");
  TestClient& second = blocked_on("XREADGROUP GROUP g b BLOCK 0 STREAMS s >");
  run("XADD s 1 f v");
  expect_received(first, "*[*['s', *[*['1-0', *['f', 'v']]]]]");
  expect_received(second, "");
  run("XADD s 2 f v");
  expect_received(second, "*[*['s', *[*['2-0', *['f', 'v']]]]]");
}

TEST_F(Streams, AnAcknowledgementLeavesIdleConsumersAsleep) {
  run("XADD jobs 1-1 a b");
  run("XGROUP CREATE jobs g 0");
  run("XREADGROUP GROUP g busy STREAMS jobs >");
  connect().send("XREADGROUP GROUP g idle BLOCK 0 STREAMS jobs >\r\n");
  const int64_t hits = statistic("keyspace_hits");
  expect("XACK jobs g 1-1", ":1");
  EXPECT_LE(statistic("keyspace_hits"), hits + 1);
}

TEST_F(Streams, ABlockedConsumerFailsWhenItsGroupGoes) {
  for (const char* removal : {"XGROUP DESTROY s g", "DEL s", "FLUSHALL"}) {
    run("XGROUP CREATE s g $ MKSTREAM");
    TestClient& waiter = blocked_on("XREADGROUP GROUP g a BLOCK 0 STREAMS s >");
    run(removal);
    expect_received(
        waiter, "-NOGROUP No such key 's' or consumer group 'g' in XREADGROUP with GROUP option");
  }
}

TEST_F(Streams, ABlockedClaimTakesWhatIsHandedBack) {
  fill(1);
  run("XGROUP CREATE s g 0");
  run("XREADGROUP GROUP g a STREAMS s >");
  TestClient& waiter = blocked_on("XREADGROUP GROUP g b BLOCK 0 CLAIM 9000 STREAMS s >");
  run("XNACK s g FAIL IDS 1 1");
  expect_received(waiter, "*[*['s', *[*['1-0', *['f', 'v'], :1800000000000, :1]]]]");
}

TEST_F(Streams, ABlockedClaimWakesWhenAnEntryHasWaited) {
  run("XGROUP CREATE s g 0 MKSTREAM");
  TestClient& reader = blocked_on("XREADGROUP GROUP g a BLOCK 0 STREAMS s >");
  TestClient& claimer = blocked_on("XREADGROUP GROUP g b BLOCK 500 CLAIM 100 STREAMS s >");
  fill(1);
  expect_received(reader, "*[*['s', *[*['1-0', *['f', 'v']]]]]");
  advance(99ms);
  expect_received(claimer, "");
  advance(1ms);
  expect_received(claimer, "*[*['s', *[*['1-0', *['f', 'v'], :100, :1]]]]");
}

TEST_F(Streams, EffectsRebuildChunksAndGroupsLater) {
  take_effects();
  for (int i = 0; i < 450; ++i) run("XADD s MAXLEN ~ 300 * f v");
  for (const char* command :
       {"XGROUP CREATE s g 0", "XREADGROUP GROUP g a COUNT 5 STREAMS s >",
        "XREADGROUP GROUP g b COUNT 200 NOACK STREAMS s >", "XTRIM s MAXLEN ~ 200 ACKED",
        "XREADGROUP GROUP g a COUNT 2 STREAMS s 0", "XDEL s 1800000000000-100",
        "XAUTOCLAIM s g c 15 0 COUNT 2", "XREADGROUP GROUP g d COUNT 6 CLAIM 15 STREAMS s >"}) {
    advance(10ms);
    ASSERT_FALSE(run(command).is_error()) << command;
  }

  TestEngine follower;
  follower.advance(clock.elapsed() + 1h);
  advance(1h);
  follower.client().send(take_effects());
  for (const RespValue& reply : follower.client().receive()) ASSERT_FALSE(reply.is_error());
  for (const char* query : {"XRANGE s - +", "XINFO GROUPS s", "XPENDING s g - + 99"}) {
    EXPECT_EQ(follower.run(query), run(query)) << query;
  }
}

TEST(StreamIndex, BehavesAsASet) {
  std::mt19937_64 random(1);
  StreamIndex<Consumer::Owned> index;
  std::set<StreamId> model;
  for (int step = 0; step < 200'000; ++step) {
    const StreamId id{random() % 1000, 0};
    const bool is_growing = step / 20'000 % 2 == 0;
    ASSERT_EQ(index.find(id) != nullptr, model.contains(id));
    if (is_growing && random() % 4 != 0) {
      if (model.insert(id).second) index.insert({id});
    } else if (model.erase(id) != 0) {
      index.erase(id);
    }
    ASSERT_EQ(index.size(), model.size());
    auto actual = index.lower_bound(id);
    auto expected = model.lower_bound(id);
    for (int i = 0; i < 3 && expected != model.end(); ++i, ++actual, ++expected) {
      ASSERT_TRUE(actual->id == *expected);
    }
    ASSERT_EQ(actual == index.end(), expected == model.end());
  }
}

TEST(StreamEntries, BehaveAsAMap) {
  using Fields = std::vector<std::string>;
  std::mt19937_64 random(1);
  Slabs slabs;
  StreamEntries entries(slabs);
  std::map<StreamId, Fields> model;
  for (uint64_t step = 1; step < 30'000; ++step) {
    if (step / 5000 % 2 == 0) {
      const size_t size = random() % 50 == 0 ? 5000 : random() % 20;
      const Fields fields{std::to_string(random() % 12), std::string(size, 'v'), "", "w"};
      const StreamId id{step, random()};
      entries.append(id, std::vector<std::string_view>(std::from_range, fields));
      model.emplace(id, fields);
    }
    const StreamId probe{random() % (step + 2), 0};
    const auto expected = model.lower_bound(probe);
    ASSERT_EQ(entries.lower_bound(probe) == entries.end(), expected == model.end());
    if (expected == model.end()) continue;
    Fields fields;
    entries.at(entries.lower_bound(probe)).for_each_field([&](auto name, auto value) {
      fields.emplace_back(name);
      fields.emplace_back(value);
    });
    ASSERT_EQ(fields, expected->second);
    if (step / 5000 % 2 == 0 && random() % 4 != 0) continue;
    ASSERT_TRUE(entries.erase(expected->first));
    ASSERT_FALSE(entries.find(expected->first));
    model.erase(expected);
    ASSERT_EQ(entries.size(), model.size());
  }
}

TEST(Stream, IsCompactAndIsFreedInSlices) {
  constexpr uint64_t kEntries = 200'000;
  Arena arena({}, 1);
  Stream stream(arena);
  const std::vector<std::string_view> fields{"a-long-field-name", "12345678"};
  for (uint64_t i = 0; i < kEntries; ++i) stream.append({1'800'000'000'000 + i, 0}, fields);
  EXPECT_LT(stream.memory_bytes(), kEntries * 18);

  ConsumerGroup& group = *stream.add_group("g");
  Consumer& consumer = group.add_consumer("c", {});
  for (uint64_t i = 0; i < kEntries; ++i) group.set_pending({.id = {i, 1}, .owner = &consumer});
  size_t slices = 1;
  while (!stream.release_some()) ++slices;
  EXPECT_GT(slices, 100U);
  EXPECT_EQ(arena.slabs.used_bytes(), 0U);
}

}  // namespace
}  // namespace mayfly::test
