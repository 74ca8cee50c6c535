#include <functional>

#include "integration/server_test.hpp"

namespace mayfly::test {
namespace {

class Expiry : public ServerTest {
 protected:
  // Sends the request that `make` gives for each key's name and number.
  void for_each_key(int count, const std::function<Request(std::string, int)>& make) {
    constexpr std::size_t kDepth = 200;
    RespClient client = server().connect();
    std::vector<Request> batch;
    for (int i = 0; i < count; ++i) {
      batch.push_back(make("key:" + std::to_string(i), i));
      if (batch.size() < kDepth && i + 1 < count) continue;
      for (const RespValue& reply : client.pipeline(batch)) ASSERT_FALSE(reply.is_error()) << reply;
      batch.clear();
    }
  }

  bool expired_keys_reach(std::int64_t count) {
    return eventually([&] { return statistic("expired_keys") == count; });
  }

  void expect_memory_back_after_a_wave(int keys, std::size_t value_size) {
    constexpr int kKeysPerSurvivor = 25;
    start();
    const std::size_t before = server().resident_bytes();
    const std::string value(value_size, 'v');
    for_each_key(keys, [&](const std::string& key, int) { return Request{"SET", key, value}; });
    const std::size_t peak = growth_since(before);
    for_each_key(keys, [](const std::string& key, int i) {
      return Request{"PEXPIRE", key, i % kKeysPerSurvivor == 0 ? "3600000" : "100"};
    });

    ASSERT_TRUE(expired_keys_reach(keys - keys / kKeysPerSurvivor));
    if (kMemoryIsMeasurable) {
      EXPECT_TRUE(eventually([&] { return growth_since(before) < peak / 3; }))
          << growth_since(before) << " of " << peak << " bytes are still resident";
    }
    for (int i = 0; i < keys; i += kKeysPerSurvivor) {
      ASSERT_TRUE(call({"GET", "key:" + std::to_string(i)}).text == value) << "key " << i;
    }
  }
};

TEST_F(Expiry, KeysGoWithoutBeingAccessed) {
  start();
  for_each_key(1000,
               [](const std::string& key, int) { return Request{"SET", key, "v", "PX", "50"}; });
  EXPECT_TRUE(expired_keys_reach(1000));
  EXPECT_EQ(ask({"DBSIZE"}), ":0");
}

TEST_F(Expiry, AFewDeadKeysAreFoundAmongManyLiveOnes) {
  start();
  for_each_key(50'000, [](const std::string& key, int i) {
    return Request{"SET", key, "v", "PX", i % 1000 == 0 ? "50" : "3600000"};
  });
  EXPECT_TRUE(expired_keys_reach(50));
  EXPECT_EQ(ask({"DBSIZE"}), ":49950");
}

TEST_F(Expiry, ConfigSetHzChangesThePaceOfTheTimer) {
  start({"--hz", "1"});
  ASSERT_EQ(ask({"CONFIG", "SET", "hz", "500"}), "+OK");
  EXPECT_EQ(statistic("configured_hz"), 500);
  // Each key takes a tick, so at the old pace they would outlast the test's patience.
  std::int64_t written = 0;
  EXPECT_TRUE(eventually([&] {
    if (statistic("expired_keys") < written) return false;
    call({"SET", "k", "v", "PX", "2"});
    return ++written > 2 * kPatience.count();
  }));
}

TEST_F(Expiry, MemoryOfSmallValuesGoesBackDespiteScatteredSurvivors) {
  expect_memory_back_after_a_wave(300'000, 150);
}

TEST_F(Expiry, MemoryOfLargeValuesGoesBackDespiteScatteredSurvivors) {
  expect_memory_back_after_a_wave(5000, 20 * kKibibyte);
}

TEST_F(Expiry, MemoryOfValuesBeyondTheSlabsGoesBack) {
  expect_memory_back_after_a_wave(300, 700 * kKibibyte);
}

}  // namespace
}  // namespace mayfly::test
