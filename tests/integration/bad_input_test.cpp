#include "integration/server_test.hpp"

namespace mayfly::test {
namespace {

// For a client that the server is expected to drop, possibly before all is sent.
void send_until_dropped(RespClient& client, std::string_view bytes) {
  try {
    client.send(bytes);
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::connection_reset && error.code() != std::errc::broken_pipe)
      throw;
  }
}

class BadInput : public ServerTest {
 protected:
  // What a new client that sends `bytes` gets before the server hangs up on it.
  std::string last_words(std::string_view bytes) {
    RespClient client = server().connect();
    send_until_dropped(client, bytes);
    return client.receive_until_closed();
  }

  // Whether a new client that sends `bytes` and never reads is dropped.
  bool drops_deaf_client(std::string_view bytes) {
    RespClient client = server().connect();
    client.call({"PING"});
    send_until_dropped(client, bytes);
    return connections_reach(1);
  }
};

std::string protocol_error(const std::string& cause) {
  return "-ERR Protocol error: " + cause + "\r\n";
}

TEST_F(BadInput, MalformedFrameGetsAnErrorAndClosesOnlyItsConnection) {
  const std::string endless(256 * kKibibyte, '1');
  const std::vector<std::pair<std::string, std::string>> cases{
      {"*x\r\n", "invalid multibulk length"},
      {"*+1\r\n", "invalid multibulk length"},
      {"*2147483648\r\n", "invalid multibulk length"},
      {"*99999999999999999999\r\n", "invalid multibulk length"},
      {"*1\r\n:1\r\n", "expected '$', got ':'"},
      {"*1\r\n$x\r\n", "invalid bulk length"},
      {"*1\r\n$-1\r\n", "invalid bulk length"},
      {"*1\r\n$536870913\r\n", "invalid bulk length"},
      {"GET \"k\r\n", "unbalanced quotes in request"},
      {"GET 'k'x\r\n", "unbalanced quotes in request"},
      {endless, "too big inline request"},
      {"*" + endless, "too big mbulk count string"},
      // Redis 8.8 itself keeps reading this one.
      {"*1\r\n$" + endless, "too big bulk count string"},
  };
  start();
  ASSERT_EQ(ask({"SET", "k", "v"}), "+OK");
  for (const auto& [bytes, cause] : cases) {
    EXPECT_EQ(last_words(bytes), protocol_error(cause)) << render(Request{bytes});
    EXPECT_EQ(ask({"GET", "k"}), R"("v")");
  }
}

TEST_F(BadInput, OnlyTheRequestsBeforeAMalformedFrameRun) {
  start();
  EXPECT_EQ(last_words("INCR n\r\n*x\r\nINCR n\r\n"),
            ":1\r\n" + protocol_error("invalid multibulk length"));
  EXPECT_EQ(ask({"GET", "n"}), R"("1")");
}

TEST_F(BadInput, RequestCutShortByAHangUpDoesNotRun) {
  start();
  RespClient client = server().connect();
  client.call({"PING"});
  RespClient(std::move(client)).send("*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$5\r\nval");
  ASSERT_TRUE(connections_reach(1));
  EXPECT_EQ(ask({"DBSIZE"}), ":0");
}

TEST_F(BadInput, DeclaredLengthsCostNoMemory) {
  start();
  const std::int64_t used_before = statistic("used_memory");
  const std::size_t resident_before = server().resident_bytes();
  std::vector<RespClient> clients;
  for (const char* bytes : {"*2147483647\r\n$1\r\nx\r\n", "*2\r\n$4\r\nECHO\r\n$536870912\r\nx"}) {
    for (int i = 0; i < 8; ++i) {
      clients.emplace_back(server().connect()).call({"PING"});
      clients.back().send(bytes);
    }
  }
  ASSERT_TRUE(connections_reach(17));
  EXPECT_LT(statistic("used_memory") - used_before, std::int64_t{8 * kMebibyte});
  if (kMemoryIsMeasurable) {
    EXPECT_LT(growth_since(resident_before), 8 * kMebibyte);
  }
}

TEST_F(BadInput, RequestsAreSmallBeforeAuth) {
  start({"--requirepass", "secret"});
  EXPECT_EQ(last_words("*11\r\n"), protocol_error("unauthenticated multibulk length"));
  EXPECT_EQ(last_words("*1\r\n$16385\r\n"), protocol_error("unauthenticated bulk length"));

  // The bounds end with the AUTH, also within one pipeline.
  const std::vector<RespValue> replies = server().connect().pipeline(
      {{"AUTH", "secret"}, Request(12, "EXISTS"), {"SET", "k", std::string(16'385, 'v')}});
  EXPECT_EQ(render(RespValue{RespValue::Type::Array, "", replies}), "*[+OK, :0, +OK]");
}

TEST_F(BadInput, RepliesDoNotPileUpBeforeAuth) {
  start({"--requirepass", "secret"});
  ASSERT_EQ(ask({"AUTH", "secret"}), "+OK");
  EXPECT_TRUE(drops_deaf_client(repeat("PING\r\n", 1'000'000)));
}

TEST_F(BadInput, QueryBufferLimitDropsTheClient) {
  start({"--client-query-buffer-limit", "1mb"});
  EXPECT_EQ(ask({"SET", "below", std::string(kMebibyte / 2, 'v')}), "+OK");
  EXPECT_EQ(last_words(encode_request({"SET", "above", std::string(4 * kMebibyte, 'v')})), "");
  EXPECT_EQ(ask({"EXISTS", "above"}), ":0");
  EXPECT_EQ(statistic("client_query_buffer_limit_disconnections"), 1);
}

TEST_F(BadInput, OutputBufferLimitsDropAClientThatDoesNotRead) {
  for (const char* hard_or_soft : {"normal 4mb 0 0", "normal 0 4mb 1"}) {
    SCOPED_TRACE(hard_or_soft);
    start({"--client-output-buffer-limit", hard_or_soft});
    ASSERT_EQ(ask({"SET", "k", std::string(kMebibyte, 'v')}), "+OK");
    EXPECT_EQ(call({"GET", "k"}).text.size(), kMebibyte);
    EXPECT_TRUE(drops_deaf_client(repeat("GET k\r\n", 64)));
    EXPECT_EQ(statistic("client_output_buffer_limit_disconnections"), 1);
  }
}

TEST_F(BadInput, HttpIsDroppedBeforeAnyCommandRuns) {
  start();
  for (const std::string head : {"POST / HTTP/1.1", "Host: localhost", "GET / HTTP/1.1",
                                 "PUT /k HTTP/1.0", "OPTIONS * HTTP/1.1"}) {
    EXPECT_EQ(last_words(head + "\r\nSET k v\r\nQUIT\r\n"), "") << head;
    EXPECT_EQ(ask({"DEL", "k"}), ":0") << head;
  }
}

TEST_F(BadInput, GlobMatchingIsNotExponential) {
  start();
  ASSERT_EQ(ask({"SET", std::string(200, 'a'), "v"}), "+OK");
  EXPECT_EQ(ask({"KEYS", repeat("a*", 60) + "b"}), "*[]");
}

}  // namespace
}  // namespace mayfly::test
