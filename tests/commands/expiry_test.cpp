// The three mechanisms of expiry, as INFO and the commands show them.
#include <fmt/format.h>

#include "commands/test_engine.hpp"
#include "server/engine.hpp"

namespace mayfly::test {
namespace {

class Expiry : public EngineTest {
 protected:
  void set_keys(std::string_view prefix, int count, std::chrono::milliseconds lifetime) {
    std::string requests;
    for (int i = 0; i < count; ++i) {
      requests += fmt::format("SET {}{} v PX {}\r\n", prefix, i, lifetime.count());
    }
    client().send(requests);
    ASSERT_EQ(client().receive().size(), count);
  }

  int64_t size() { return run("DBSIZE").integer(); }
};

TEST_F(Expiry, AKeyLivesThroughItsLastMillisecondAndNoLonger) {
  run("SET k v PX 100");
  advance(100ms + 999us);
  tick();
  expect("GET k", "'v'");
  expect("PTTL k", ":0");
  advance(1us);
  expect("GET k", "$nil");
  EXPECT_EQ(size(), 0);
  EXPECT_EQ(statistic("expired_keys_lazy"), 1);
}

TEST_F(Expiry, TimeMovesOnAfterAQuickCommandOnALargeValue) {
  for (int i = 0; i < 130; ++i) {  // Past the calls that are always timed.
    client().send("SET w 1\r\nAPPEND w x\r\nGET w\r\n");
    client().receive();
  }
  run("SETRANGE big 100000 x");
  clock.set_cost_of_reading(20ms);
  client().send("SET k v PX 5\r\nAPPEND big x\r\nGET k\r\n");
  EXPECT_EQ(render(client().receive().at(2)), "$nil");
  expect("SLOWLOG LEN", ":1");
}

TEST_F(Expiry, EachMechanismIsCreditedWithItsKeysAndTheirLateness) {
  set_keys("live", 5000, 1h);
  set_keys("rare", 3, 10ms);
  run("SELECT 1");
  set_keys("all", 100, 40ms);
  advance(50ms);
  expect("EXISTS all0", ":0");
  tick();

  EXPECT_EQ(statistic("expired_keys"), 103);
  EXPECT_EQ(statistic("expired_keys_active"), 102);
  EXPECT_EQ(statistic("expired_keys_lazy"), 1);
  EXPECT_EQ(statistic("expired_keys_sampled"), 99);
  EXPECT_EQ(statistic("expired_keys_sweep"), 3);
  EXPECT_EQ(statistic("expire_lateness_p50_ms"), 10);
  EXPECT_EQ(statistic("expire_lateness_p99_ms"), 40);
  EXPECT_EQ(statistic("expire_lateness_max_ms"), 40);
}

TEST_F(Expiry, WithoutTheSweepATickDrawsOneSampleOfTheSetSize) {
  // No share is above 100%, so the cycle never repeats.
  configure("active-expire-sweep no\nactive-expire-threshold 100");
  set_keys("k", 100, 1ms);
  advance(2ms);
  tick();
  EXPECT_EQ(size(), 80);
  expect("CONFIG SET active-expire-samples 7", "+OK");
  tick();
  EXPECT_EQ(size(), 73);
}

TEST_F(Expiry, SamplingAloneLeavesRareDeadKeysForTheSweep) {
  configure("active-expire-sweep no");
  set_keys("live", 20'000, 1h);
  set_keys("dead", 100, 1ms);
  run_for(1s);
  EXPECT_GT(size(), 20'090);
  EXPECT_EQ(statistic("expired_keys_sweep"), 0);

  expect("CONFIG SET active-expire-sweep yes", "+OK");
  tick();
  EXPECT_EQ(size(), 20'000);
}

TEST_F(Expiry, TheCycleStopsAtItsShareOfTheTick) {
  struct Case {
    int hz;
    int effort;
    Duration budget;
  };
  for (const auto [hz, effort, budget] : {Case{10, 1, 25ms}, {10, 10, 43ms}, {500, 1, 500us}}) {
    restart(fmt::format("active-expire-sweep no\nhz {}\nactive-expire-effort {}", hz, effort));
    set_keys("k", 20'000, 1ms);
    advance(2ms);
    clock.set_cost_of_reading(50us);  // The cost of one sample.
    tick();
    clock.set_cost_of_reading({});
    EXPECT_EQ(20'000 - size(), 20 * (budget / 50us)) << hz << " hz, effort " << effort;
    EXPECT_EQ(statistic("expired_time_cap_reached_count"), 1);
  }
}

TEST_F(Expiry, AKeyIsFreedByTheFirstTickAfterItsDeadlineAtAnyHz) {
  for (const auto& [hz, period] : {std::pair{1, 1000ms}, {500, 2ms}}) {
    restart("");
    expect(fmt::format("CONFIG SET hz {}", hz), "+OK");
    ASSERT_EQ(engine().cron.tick_period(), period);
    set_keys("k", 50, 3 * period + 1ms);
    run_for(3 * period);
    EXPECT_EQ(size(), 50);
    run_for(period);
    EXPECT_EQ(size(), 0);
    EXPECT_EQ(statistic("expire_lateness_max_ms"), (period - 1ms).count());
  }
}

TEST_F(Expiry, OneTickReachesEveryDatabase) {
  for (const char* sweep : {"yes", "no"}) {
    restart(fmt::format("databases 1000\nactive-expire-sweep {}", sweep));
    for (int database = 0; database < 1000; database += 9) {
      run(fmt::format("SELECT {}", database));
      set_keys("k", 30, 5ms);
    }
    run_for(100ms);
    EXPECT_EQ(statistic("expired_keys"), 112 * 30);
    EXPECT_EQ(run("INFO keyspace").text, "# Keyspace\r\n");
  }
}

TEST_F(Expiry, DeadlinesFollowAClockThatIsSteppedForward) {
  set_keys("minute", 100, 1min);
  set_keys("day", 100, 24h);
  clock.step_wall(1h);
  expect("TTL day0", ":82800");
  tick();
  EXPECT_EQ(size(), 100);
}

TEST_F(Expiry, NoKeyGoesEarlyAfterTheClockIsSteppedBack) {
  set_keys("k", 100, 1s);
  advance(2s);
  engine().cron.server_cron();  // It finds them due, but has freed none yet.
  clock.step_wall(-1min);
  run_for(58s);
  EXPECT_EQ(size(), 100);
  expect("TTL k0", ":1");
  run_for(1100ms);
  EXPECT_EQ(size(), 0);
}

TEST_F(Expiry, ARefreshedKeyOutlivesItsFirstDeadline) {
  set_keys("k", 3, 50ms);
  run("PEXPIRE k0 5000");
  run("PERSIST k1");
  run_for(1s);
  expect("MGET k0 k1 k2", "*['v', 'v', $nil]");
  run_for(5s);
  EXPECT_EQ(size(), 1);
}

TEST_F(Expiry, ASliceOfAMassExpiryIsShort) {
  set_keys("k", 100'000, 1ms);
  advance(2ms);
  clock.set_cost_of_reading(50us);
  engine().cron.server_cron();
  const Duration before = clock.elapsed();
  engine().cron.run_slice();
  EXPECT_LT(clock.elapsed() - before, 600us);
  EXPECT_GT(size(), 80'000);
  EXPECT_TRUE(engine().cron.has_work());
}

TEST_F(Expiry, SlicesGrowWithBusyClientsButNotWithOneStall) {
  set_keys("k", 400'000, 1ms);
  advance(2ms);
  clock.set_cost_of_reading(1ms);
  engine().cron.server_cron();
  const auto slice_after = [&](Duration clients_turn) {
    clock.advance(clients_turn);
    const Duration before = clock.elapsed();
    engine().cron.run_slice();
    return clock.elapsed() - before;
  };
  for (int turn = 0; turn < 10; ++turn) slice_after(0ms);
  EXPECT_LT(slice_after(50ms), 25ms);
  for (int turn = 0; turn < 10; ++turn) slice_after(10ms);
  EXPECT_GT(slice_after(10ms), 15ms);
  EXPECT_TRUE(engine().cron.has_work());
}

TEST_F(Expiry, DebugCanLeaveOnlyTheLazyCheck) {
  restart("enable-debug-command yes");
  expect("DEBUG SET-ACTIVE-EXPIRE 0", "+OK");
  set_keys("k", 2, 10ms);
  expect("DEBUG SLEEP 0.011", "+OK");
  tick();
  expect("GET k0", "$nil");
  EXPECT_EQ(size(), 1);
  expect("DEBUG SET-ACTIVE-EXPIRE 1", "+OK");
  tick();
  EXPECT_EQ(size(), 0);
}

TEST_F(Expiry, AHiddenKeyIsKeptButUnseen) {
  set_keys("k", 200, 1ms);
  engine().keyspace.gate().set_hiding(Gate::Hider::Primary, true);
  run_for(1s);
  expect("GET k0", "$nil");
  expect("KEYS *", "*[]");
  expect("RANDOMKEY", "$nil");
  EXPECT_EQ(size(), 200);
}

TEST_F(Expiry, DuringAReplayADeadKeyCanStillBeExtended) {
  std::optional<Gate::IgnoringDeadlines> ignoring(engine().keyspace.gate());
  run("SET k v PXAT 1000");
  run_for(1s);
  expect("EXPIRE k 60", ":1");
  ignoring.reset();
  expect("GET k", "'v'");
}

}  // namespace
}  // namespace mayfly::test
