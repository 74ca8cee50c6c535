// EXPIRY and SCAN ATTR.
#include <gmock/gmock.h>

#include "commands/test_engine.hpp"
#include "server/engine.hpp"

namespace mayfly::test {
namespace {

class Survey : public EngineTest {
 protected:
  // Key number i lives for i steps.
  void fill(int count, int step_milliseconds) {
    run(fmt::format(
        "EVAL \"for i = 1, {} do redis.call('SET', 'k' .. i, 'v', 'PX', i * {}) end\" 0", count,
        step_milliseconds));
  }

  static std::vector<double> forecast(TestClient& client, std::string_view field = "keys=") {
    std::vector<double> figures;
    for (const RespValue& line : client.run("EXPIRY FORECAST").elements) {
      figures.push_back(std::stod(line.text.substr(line.text.find(field) + field.size())));
    }
    return figures;
  }
};

TEST_F(Survey, NextListsTheSoonestLiveKeysInOrder) {
  expect("EXPIRY NEXT", "*[]");
  fill(10'000, 10);
  for (const char* each : {"SET lasting v", "PERSIST k3", "EXPIRE k4 9999", "PEXPIRE k9000 21"})
    run(each);
  clock.advance(11ms);
  expect("EXPIRY NEXT COUNT 3",
         "*[*['k2', :1800000000020], *['k9000', :1800000000021], *['k5', :1800000000050]]");
  EXPECT_EQ(run("EXPIRY NEXT").elements.size(), 10);
  EXPECT_EQ(run("EXPIRY NEXT COUNT 10000").elements.size(), 9998);
  for (const char* count : {"0", "10001", "x", ""})
    expect(fmt::format("EXPIRY NEXT COUNT {}", count), "-ERR...");
}

TEST_F(Survey, ALongSearchLetsOthersGoFirst) {
  fill(10'000, 100'000);
  clock.set_cost_of_reading(1ms);
  TestClient& asker = connect();
  asker.send("EXPIRY NEXT COUNT 2\r\n");
  ASSERT_TRUE(asker.state().blocked);
  run("DEL k1");
  while (asker.state().blocked) advance(0ms);
  EXPECT_THAT(render(asker.receive().at(0)), testing::ContainsRegex("k2.*k3"));

  asker.send("EXPIRY NEXT\r\n");
  disconnect(asker);
  expect("EVAL \"return redis.call('EXPIRY', 'NEXT', 'COUNT', 1)[1][1]\" 0", "'k2'");
}

TEST_F(Survey, TheForecastIsExactForFewKeys) {
  for (const char* each :
       {"SET dead v PX 1", "SET a v PX 1002", "SET b v PX 1003", "SET c v EX 3000",
        "SET d v EX 4000", "SET e v EX 5000", "SET f v EX 99999", "SETRANGE big 100000 x"}) {
    run(each);
  }
  clock.advance(2ms);
  EXPECT_THAT(forecast(client()), testing::ElementsAre(1, 1, 1, 2, 1, 1));
  EXPECT_EQ(forecast(client(), "bytes=").back(), run("MEMORY USAGE big").integer());
}

TEST_F(Survey, TheForecastIsCloseForMany) {
  fill(60'000, 2);
  run("SET lasting v");
  const std::vector<double> keys = forecast(client());
  EXPECT_NEAR(keys[0], 500, 120);
  EXPECT_NEAR(keys[1], 29'500, 800);
  EXPECT_NEAR(keys[0] + keys[1] + keys[2], 60'000, 2);
  EXPECT_EQ(keys[5], 1);
}

TEST_F(Survey, ScanTellsKeysWithADeadlineFromThoseWithout) {
  run("SET timed v EX 5");
  run("SADD lasting v");
  expect("SCAN 0 ATTR v", "*['0', *['timed']]");
  expect("SCAN 0 attr P TYPE set", "*['0', *['lasting']]");
  expect("SCAN 0 ATTR x", "-ERR syntax error");
  expect("SSCAN lasting 0 ATTR v", "-ERR syntax error");
}

TEST_F(Survey, NoneShowsAKeyThatTheUserMayNotRead) {
  for (const char* each :
       {"SET secret v EX 1", "SET written v EX 2", "SET mine v EX 30", "SET hidden v",
        "SET other v EX 4", "ACL SETUSER u on nopass +@all ~mine %W~written \"(+get ~other)\""}) {
    run(each);
  }
  TestClient& user = connect();
  user.run("AUTH u x");
  user.expect("EXPIRY NEXT", "*[*['mine', :1800000030000]]");
  user.expect("SCAN 0 ATTR v", "*['0', *['mine']]");
  user.expect("SCAN 0 ATTR p", "*['0', *[]]");
  EXPECT_THAT(forecast(user), testing::ElementsAre(0, 1, 0, 0, 0, 0));
}

}  // namespace
}  // namespace mayfly::test
