#include "commands/test_engine.hpp"
#include "server/engine.hpp"

namespace mayfly::test {
namespace {

class Eviction : public EngineTest {
 protected:
  static constexpr int kKeys = 2000;

  void set_keys(std::string_view prefix, int count, std::string_view options = "") {
    for (int i = 0; i < count; ++i) {
      expect(fmt::format("SET {}:{:04} {:200} {}", prefix, i, std::string(200, 'v'), options),
             "+OK");
    }
  }
  void for_keys(std::string_view command, std::string_view prefix, std::string_view rest = "") {
    for (int i = 0; i < kKeys; ++i) run(fmt::format("{} {}:{:04} {}", command, prefix, i, rest));
  }
  size_t count(std::string_view prefix) {
    return run(fmt::format("KEYS {}:*", prefix)).elements.size();
  }

  void limit_to_present_use() { run(fmt::format("CONFIG SET maxmemory {}", used())); }
  size_t used() { return engine().memory.used_bytes(); }

  // Makes a quarter of the keys go, which should nearly all be those of `victims`.
  void expect_to_evict(std::string_view victims, std::string_view survivors) {
    limit_to_present_use();
    set_keys("new", kKeys / 2, "EX 100000");
    EXPECT_LE(used(), engine().settings.maxmemory + 20'000);
    EXPECT_LT(count(victims), kKeys * 0.6);
    EXPECT_GT(count(survivors), kKeys * 0.98);
  }
};

TEST_F(Eviction, LruKeepsWhatWasUsedLast) {
  restart("maxmemory-policy allkeys-lru");
  set_keys("hot", kKeys);
  set_keys("cold", kKeys);
  advance(5s);
  for_keys("GET", "hot");
  expect("OBJECT IDLETIME cold:0000", ":5");
  expect_to_evict("cold", "hot");
  EXPECT_EQ(statistic("evicted_keys"), 2 * kKeys + kKeys / 2 - run("DBSIZE").integer());
}

TEST_F(Eviction, LrmDoesNotCountReads) {
  restart("maxmemory-policy allkeys-lrm");
  set_keys("read", kKeys);
  set_keys("written", kKeys);
  advance(5s);
  for_keys("SETRANGE", "written", "0 w");
  advance(5s);
  for_keys("GET", "read");
  expect_to_evict("read", "written");
}

TEST_F(Eviction, LfuKeepsWhatIsUsedMostAndForgets) {
  restart("maxmemory-policy allkeys-lfu\nlfu-log-factor 0");
  set_keys("hot", kKeys);
  for (int round = 0; round < 3; ++round) for_keys("GET", "hot");
  set_keys("cold", kKeys);
  expect("OBJECT FREQ hot:0000", ":8");
  advance(2min);
  expect("OBJECT FREQ hot:0000", ":6");
  expect_to_evict("cold", "hot");
}

TEST_F(Eviction, VolatileTtlTakesTheSoonestDeadlines) {
  restart("maxmemory-policy volatile-ttl");
  set_keys("soon", kKeys, "EX 100");
  set_keys("late", kKeys, "EX 10000");
  expect_to_evict("soon", "late");
}

TEST_F(Eviction, VolatilePoliciesSpareKeysWithoutADeadline) {
  for (const char* order : {"lru", "lfu", "lrm", "random", "ttl"}) {
    restart(fmt::format("maxmemory-policy volatile-{}", order));
    set_keys("lasting", kKeys);
    run("SELECT 5");
    set_keys("passing", 50, "EX 100");
    run("CONFIG SET maxmemory 1");
    expect("SET k v", "-OOM...");
    expect("DBSIZE", ":0");
    run("SELECT 0");
    EXPECT_EQ(count("lasting"), kKeys);
  }
}

TEST_F(Eviction, DeadKeysGoBeforeALiveOneOrARefusal) {
  for (const char* policy : {"noeviction", "allkeys-random", "volatile-lru"}) {
    restart(fmt::format("maxmemory-policy {}", policy));
    set_keys("live", kKeys, "EX 1000");
    set_keys("dead", kKeys, "PX 10");
    for_keys("HSETEX", "hash", "PX 10 FIELDS 1 f " + std::string(200, 'v'));
    limit_to_present_use();
    advance(20ms);
    set_keys("new", kKeys * 3 / 2);
    EXPECT_EQ(count("live"), kKeys) << policy;
    EXPECT_EQ(statistic("evicted_keys"), 0) << policy;
  }
}

TEST_F(Eviction, IsAnnouncedLoggedAndAbortsAWatch) {
  restart("maxmemory-policy allkeys-random\nnotify-keyspace-events Ee\nappendonly yes");
  TestClient& listener = connect();
  listener.run("SUBSCRIBE __keyevent@0__:evicted");
  run("SET k v");
  run("WATCH k");
  run("CONFIG SET maxmemory 1");
  tick();
  EXPECT_EQ(listener.receive().at(0).elements.at(2).text, "k");
  run("MULTI");
  expect("EXEC", "*nil");
  restart("appendonly yes");
  expect("DBSIZE", ":0");
}

TEST_F(Eviction, StampsSurviveASnapshotAndARename) {
  restart("maxmemory-policy allkeys-lfu\nlfu-log-factor 0\nenable-debug-command yes");
  run("SET k v");
  run("GET k");
  run("RENAME k renamed");
  expect("DEBUG RELOAD", "+OK");
  expect("OBJECT FREQ renamed", ":7");
  run("CONFIG SET maxmemory-policy allkeys-lru");
  run("GET renamed");
  advance(90s);
  expect("DEBUG RELOAD", "+OK");
  expect("OBJECT IDLETIME renamed", ":90");
}

TEST_F(Eviction, TheLargestClientsGoAtMaxmemoryClients) {
  restart("maxmemory-clients 1mb");
  TestClient& hoarder = connect();
  TestClient& exempt = connect();
  exempt.run("CLIENT NO-EVICT on");
  for (TestClient* each : {&hoarder, &exempt})
    each->send("*1\r\n$900000\r\n" + std::string(400'000, 'x'));
  hoarder.send(std::string(400'000, 'x'));
  tick();
  EXPECT_FALSE(hoarder.is_open());
  EXPECT_TRUE(exempt.is_open());
  EXPECT_EQ(statistic("evicted_clients"), 1);
}

}  // namespace
}  // namespace mayfly::test
