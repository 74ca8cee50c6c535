#include "integration/server_test.hpp"
#include "support/eventually.hpp"

namespace mayfly::test {
namespace {

class Blocking : public ServerTest {
 protected:
  RespClient waiter(std::string_view requests) {
    const std::int64_t before = statistic("blocked_clients");
    RespClient client = server().connect();
    client.send(requests);
    EXPECT_TRUE(eventually([&] { return statistic("blocked_clients") > before; }));
    return client;
  }
};

TEST_F(Blocking, APushWakesTheClientAndItsLaterRequestsRun) {
  start();
  RespClient client = waiter("BLPOP q 0\r\nECHO after\r\n");
  EXPECT_EQ(ask({"RPUSH", "q", "job"}), ":1");
  EXPECT_EQ(client.receive().elements.at(1).text, "job");
  EXPECT_EQ(client.receive().text, "after");
}

TEST_F(Blocking, TimeoutsDoNotWaitForTicks) {
  start({"--hz", "1"});
  const std::int64_t started = statistic("uptime_in_seconds");
  for (int i = 0; i < 30; ++i) EXPECT_EQ(ask({"BLPOP", "q", "0.002"}), "$nil");
  EXPECT_LT(statistic("uptime_in_seconds") - started, 25) << "each took a tick";
}

TEST_F(Blocking, AClientThatHangsUpConsumesNothing) {
  start();
  waiter("BLPOP q 0\r\n");
  EXPECT_TRUE(eventually([&] { return statistic("blocked_clients") == 0; }));
  EXPECT_EQ(ask({"RPUSH", "q", "job"}), ":1");
  EXPECT_EQ(ask({"LLEN", "q"}), ":1");
}

}  // namespace
}  // namespace mayfly::test
