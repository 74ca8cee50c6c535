#include <sys/socket.h>

#include <numeric>

#include "integration/server_test.hpp"

namespace mayfly::test {
namespace {

using namespace std::string_literals;

class Protocol : public ServerTest {
 protected:
  void SetUp() override { start(); }

  // All the replies to `bytes`, as they were on the wire.
  std::string exchange(const std::string& bytes) {
    RespClient client = server().connect();
    client.send(bytes + "QUIT\r\n");
    return client.receive_until_closed();
  }
};

std::string every_byte() {
  std::string bytes(256, '\0');
  std::iota(bytes.begin(), bytes.end(), '\0');
  return bytes;
}

TEST_F(Protocol, KeysAndValuesAreBinarySafe) {
  EXPECT_EQ(ask({"SET", every_byte(), every_byte()}), "+OK");
  EXPECT_EQ(call({"GET", every_byte()}).text, every_byte());
  EXPECT_EQ(ask({"MGET", "", every_byte().substr(0, 255)}), "*[$nil, $nil]");
}

TEST_F(Protocol, HelloSwitchesOneConnectionToResp3) {
  const std::string replies = exchange("HELLO 3\r\nGET k\r\nCONFIG GET hz\r\n");
  EXPECT_TRUE(replies.starts_with("%7\r\n$6\r\nserver\r\n$5\r\nredis\r\n")) << replies;
  EXPECT_TRUE(replies.ends_with("_\r\n%1\r\n$2\r\nhz\r\n$2\r\n10\r\n+OK\r\n")) << replies;
  EXPECT_EQ(exchange("GET k\r\n"), "$-1\r\n+OK\r\n");
}

TEST_F(Protocol, InlineCommandsMixWithFramesAndBlankLines) {
  EXPECT_EQ(exchange("PING\n\r\n  set k \"a b\\x00\"  \r\n*0\r\n*-1\r\n"
                     "*2\r\n$3\r\nGET\r\n$1\r\nk\r\n\r\nECHO 'it\\'s'\r\n"),
            "+PONG\r\n+OK\r\n$4\r\na b\0\r\n$4\r\nit's\r\n+OK\r\n"s);
}

TEST_F(Protocol, RequestsMaySplitAtAnyByte) {
  const std::string bytes =
      encode_request({"SET", "k", "ten\r\nbytes"}) + "GET \"k\"\r\n" + encode_request({"DEL", "k"});
  RespClient client = server().connect();
  for (std::size_t split = 1; split < bytes.size(); ++split) {
    client.send(bytes.substr(0, split));
    // By the time that it answers another client, the server has read the first part.
    ASSERT_EQ(ask({"PING"}), "+PONG");
    client.send(bytes.substr(split));
    for (const char* reply : {"+OK", R"("ten\x0d\x0abytes")", ":1"}) {
      ASSERT_EQ(render(client.receive()), reply) << "split at " << split;
    }
  }
}

TEST_F(Protocol, RequestMayArriveOneByteAtATime) {
  RespClient client = server().connect();
  for (const char& byte : encode_request({"ECHO", every_byte()})) {
    client.send({&byte, 1});
    ASSERT_EQ(ask({"PING"}), "+PONG");
  }
  EXPECT_EQ(client.receive().text, every_byte());
}

TEST_F(Protocol, HugePipelineSentBeforeReadingIsAnsweredInOrder) {
  // Both directions carry far more than the kernel's buffers hold.
  constexpr std::int64_t kRounds = 100'000;
  const std::string text(400, 'x');
  RespClient client = server().connect();
  client.send(repeat(encode_request({"INCR", "n"}) + encode_request({"ECHO", text}), kRounds));
  for (std::int64_t round = 1; round <= kRounds; ++round) {
    ASSERT_EQ(client.receive().integer(), round);
    ASSERT_EQ(client.receive().text, text);
  }
}

TEST_F(Protocol, RequestsBeforeAHalfCloseAreAnswered) {
  RespClient client = server().connect();
  client.send("SET k v\r\nGET k\r\n");
  checked(::shutdown(client.descriptor(), SHUT_WR), "shutdown");
  EXPECT_EQ(client.receive_until_closed(), "+OK\r\n$1\r\nv\r\n");
}

TEST_F(Protocol, SoIsOneThatTakesTheServerManyTurns) {
  call({"EVAL", "for i = 1, 100000 do redis.call('SET', i, 'v', 'EXAT', 2^40 - i) end", "0"});
  RespClient client = server().connect();
  client.send("EXPIRY NEXT COUNT 1000\r\nECHO end\r\n");
  checked(::shutdown(client.descriptor(), SHUT_WR), "shutdown");
  const std::string replies = client.receive_until_closed();
  EXPECT_TRUE(replies.starts_with("*1000\r\n") && replies.ends_with("$3\r\nend\r\n"));
}

// Each message is a piece of its own, and there are more than one call takes. The script uses up
// its client's share of the turn, so CLIENT LIST runs in the very next one.
TEST_F(Protocol, LongMessagesOfOneTurnLeaveInThatTurn) {
  constexpr int kMessages = 24;
  RespClient subscriber = server().connect();
  subscriber.call({"SUBSCRIBE", "c"});
  const std::string script =
      "for i = 1, ARGV[1] do redis.call('PUBLISH', 'c', ARGV[2]) end for i = 1, 3e6 do end";
  const std::string text(16 * kKibibyte, 'm');
  RespClient publisher = server().connect();
  // The socket's buffers grow with its use.
  EXPECT_TRUE(eventually([&] {
    const auto replies = publisher.pipeline({{"EVAL", script, "0", std::to_string(kMessages), text},
                                             {"CLIENT", "LIST", "TYPE", "pubsub"}});
    for (int i = 0; i < kMessages; ++i) EXPECT_EQ(subscriber.receive().elements.at(2).text, text);
    return replies.at(1).text.contains(" omem=0 ");
  }));
}

TEST_F(Protocol, NothingRunsAfterQuit) {
  EXPECT_EQ(exchange("QUIT\r\nSET k v\r\n"), "+OK\r\n");
  EXPECT_EQ(ask({"DBSIZE"}), ":0");
}

TEST_F(Protocol, ValueMayHave512Megabytes) {
  const std::string block = repeat(every_byte(), kMebibyte / 256);
  RespClient client = server().connect();
  client.send("*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$536870912\r\n");
  for (int i = 0; i < 512; ++i) client.send(block);
  client.send("\r\n");
  ASSERT_EQ(render(client.receive()), "+OK");
  EXPECT_EQ(ask({"APPEND", "k", "x"}),
            "-ERR string exceeds maximum allowed size (proto-max-bulk-len)");

  const std::string value = call({"GET", "k"}).text;
  ASSERT_EQ(value.size(), 512 * kMebibyte);
  for (std::size_t offset = 0; offset < value.size(); offset += kMebibyte) {
    ASSERT_EQ(value.compare(offset, kMebibyte, block), 0) << "at " << offset;
  }
}

}  // namespace
}  // namespace mayfly::test
