// Listens to Mayfly and to Redis while both run the same random commands.

#include <algorithm>

#include <gtest/gtest.h>

#include "differential/server_pair.hpp"
#include "protocol/ascii.hpp"
#include "support/workload/workload.hpp"

namespace mayfly::test {
namespace {

// All that a subscribed client has been sent so far.
std::vector<std::string> messages_to(RespClient& listener) {
  listener.send("PING\r\n");
  std::vector<std::string> messages;
  for (RespValue next; (next = listener.receive()).elements.at(0).text != "pong";) {
    messages.push_back(render(next.elements.at(2)) + ' ' + render(next.elements.at(3)));
  }
  return messages;
}

// Redis may store a key that is dead already, and announce its expiry later. Mayfly deletes it.
bool has_past_deadline(const Request& request) {
  return std::ranges::contains(request, kPastUnixTime);
}

TEST(Events, AreTheSameForEveryCommand) {
  ServerPair servers(2, {"--notify-keyspace-events", "AKEnocSTIV", "--hz", "500"});
  RespClient mayfly_listener = servers.mayfly_server.connect();
  RespClient redis_listener = servers.redis_server.connect();
  mayfly_listener.call({"PSUBSCRIBE", "*"});
  redis_listener.call({"PSUBSCRIBE", "*"});

  std::size_t total = 0;
  for (const Step& step : Workload(3).next(20'000)) {
    if (has_past_deadline(step.request)) continue;
    servers.mayfly.call(step.request);
    servers.redis.call(step.request);
    std::vector<std::string> expected = messages_to(redis_listener);
    std::vector<std::string> actual = messages_to(mayfly_listener);
    if (lowercase(step.request.front()) == "msetex") {  // Redis alone has "expire" before "set".
      std::ranges::sort(expected);
      std::ranges::sort(actual);
    }
    ASSERT_EQ(actual, expected) << render(step.request);
    total += expected.size();
  }
  EXPECT_GT(total, 10'000);
}

}  // namespace
}  // namespace mayfly::test
