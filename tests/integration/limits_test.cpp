// The limits of docs/limits.md that a request can reach cheaply. Those of the framing and of the
// configurable buffers are in bad_input_test.cpp.
#include <sys/resource.h>

#include <algorithm>
#include <functional>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "integration/server_test.hpp"

namespace mayfly::test {
namespace {

class Limits : public ServerTest {
 protected:
  // A limit that is missing then kills the server, and spares the machine.
  void start_capped(std::vector<std::string> arguments = {}) {
    start(std::move(arguments));
    const rlimit seconds{20, 20};
    checked(::prlimit(server().pid(), RLIMIT_CPU, &seconds, nullptr), "prlimit");
    if (!kMemoryIsMeasurable) return;
    const rlimit bytes{2048 * kMebibyte, 2048 * kMebibyte};
    checked(::prlimit(server().pid(), RLIMIT_AS, &bytes, nullptr), "prlimit");
  }
};

// `head`, and then `count` copies of `tail`.
Request followed_by(Request head, const Request& tail, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) head.append_range(tail);
  return head;
}

// A request that is just within a limit, and one just past it.
struct Edge {
  std::function<Request(std::int64_t)> request;
  std::int64_t last_allowed;
  std::string refusal;
};

// Puts the number in place of each N.
std::function<Request(std::int64_t)> with_number(const Request& model) {
  return [=](std::int64_t number) {
    Request request = model;
    std::ranges::replace(request, "N", std::to_string(number));
    return request;
  };
}

std::function<Request(std::int64_t)> script_with_number(const std::string& body) {
  return with_number({"EVAL", "local n = tonumber(ARGV[1]) " + body, "0", "N"});
}

std::vector<Edge> data_edges() {
  constexpr std::int64_t kBulk = kMebibyte;
  return {
      {with_number({"SETRANGE", "long", "N", "x"}), kBulk - 1, "exceeds maximum allowed size"},
      {with_number({"SETBIT", "long", "N", "1"}), 8 * kBulk - 1, "bit offset"},
      {[](auto n) { return Request{"APPEND", "long", std::string(n, 'x')}; }, 0, "exceeds maximum"},
      {with_number({"HPEXPIREAT", "hash", "N", "FIELDS", "1", "f"}), (1LL << 46) - 1,
       "invalid expire time"},
      {[](auto n) { return Request{"INCRBYFLOAT", "float", "0." + std::string(n - 2, '1')}; }, 5119,
       "not a valid float"},
      {[](auto n) { return Request{"XADD", "stream", std::string(n - 1, '0') + '1', "f", "v"}; },
       127, "Invalid stream ID"},
      {[](auto n) { return followed_by({"SORT", "list"}, {"GET", "#"}, n); }, 131, "SORT with GET"},
      {[](auto n) {
         return Request{"SORT", "list", "LIMIT", "0",     std::to_string(n),
                        "GET",  "v*",   "STORE", "sorted"};
       },
       10, "SORT with GET"},
      {with_number({"EXPIRY", "NEXT", "COUNT", "N"}), 10'000, "out of range"},
      {with_number({"ACL", "GENPASS", "N"}), 4096, "up to 4096"},
      {[](auto n) { return Request{"CONFIG", "SET", "save", repeat("900 9 ", n - 1) + "900 9"}; },
       256, "256 save points at most"},
  };
}

std::vector<Edge> script_edges() {
  return {
      {script_with_number("local t = {} for i = 2, n do t = {t} end return t"), 1000,
       "stack limit"},
      {script_with_number("string.find('a', string.rep('a?', n))"), 5000, "pattern too complex"},
      {script_with_number("cjson.decode(string.rep('[', n) .. string.rep(']', n))"), 1000,
       "too many nested"},
      {script_with_number("local t = {} for i = 2, n do t = {t} end cjson.encode(t)"), 1000,
       "excessive nesting"},
      {script_with_number("struct.pack('i' .. n, 1)"), 32, "larger than limit"},
  };
}

TEST_F(Limits, AllowTheLastAndRefuseTheNextWithoutChangingAnything) {
  start_capped({"--proto-max-bulk-len", "1mb"});
  ASSERT_EQ(ask({"HSET", "hash", "f", "v"}), ":1");
  ASSERT_EQ(ask({"SET", "v1", std::string(100'000, 'v')}), "+OK");
  ASSERT_EQ(ask(followed_by({"RPUSH", "list"}, {"1"}, 1000)), ":1000");

  for (const std::vector<Edge>& edges : {data_edges(), script_edges()}) {
    for (const auto& [request, last_allowed, refusal] : edges) {
      SCOPED_TRACE(refusal);
      const RespValue allowed = server().connect().call(request(last_allowed));
      EXPECT_FALSE(allowed.is_error()) << allowed;
      const std::int64_t changes = statistic("rdb_changes_since_last_save");
      EXPECT_THAT(call(request(last_allowed + 1)).text, testing::HasSubstr(refusal));
      EXPECT_EQ(statistic("rdb_changes_since_last_save"), changes);
    }
  }
  EXPECT_EQ(ask({"LLEN", "sorted"}), ":10");
}

TEST_F(Limits, ShortRequestsForEndlessWorkEndAtOnce) {
  start_capped();
  ASSERT_EQ(ask(followed_by({"RPUSH", "list"}, {"1"}, 30'000)), ":30000");
  ASSERT_EQ(ask({"MSET", "a", std::string(12'000, 'a'), "b", std::string(12'000, 'b')}), "+OK");
  ASSERT_EQ(ask({"SADD", "set", "m"}), ":1");
  const auto script = [](const char* source) { return Request{"EVAL", source, "0"}; };
  const std::vector<std::pair<Request, std::string>> cases{
      {followed_by({"SORT", "list", "STORE", "sorted"}, {"GET", "#"}, 30'000), "SORT with GET"},
      {{"LCS", "a", "b"}, "Insufficient memory"},
      {{"SRANDMEMBER", "set", "-10000001"}, "out of range"},
      {script("for i = 1, 99 do string.rep('', 2^31 - 1) end return 'done'"), "done"},
      {script("return unpack({}, 1, 2^31 - 1)"), "too many results"},
      {script("local function f() return 1 + f() end return f()"), "stack overflow"},
      {script("return cmsgpack.unpack(string.rep('\\145', 1e5))"), "too many nested values"},
  };
  for (const auto& [request, outcome] : cases) {
    EXPECT_THAT(call(request).text, testing::HasSubstr(outcome));
    EXPECT_EQ(ask({"DBSIZE"}), ":4") << outcome;
  }
}

TEST_F(Limits, ReadsWaitForAClientThatDoesNotListenButAWriteBehindThemRuns) {
  constexpr std::size_t kReads = 100;
  const std::string value(kMebibyte / 2, 'v');
  start_capped();
  ASSERT_EQ(ask({"SET", "k", value}), "+OK");
  RespClient deaf = server().connect();
  deaf.send(repeat("GET k\r\n", kReads));
  ASSERT_TRUE(eventually([&] { return statistic("keyspace_hits") > 0; }));
  for (std::size_t turn = 0; turn < kReads; ++turn) call({"PING"});
  EXPECT_LT(statistic("keyspace_hits"), std::int64_t{kReads / 2});

  deaf.send("SET last 1\r\n");
  EXPECT_TRUE(eventually([&] { return ask({"EXISTS", "last"}) == ":1"; }));
  deaf.send(repeat("GET k\r\n", kReads));
  for (std::size_t i = 0; i < 2 * kReads + 1; ++i) {
    ASSERT_EQ(deaf.receive().text.size(), i == kReads ? 2 : value.size());
  }
}

TEST_F(Limits, AChangeFindsItsPrefixesAmongThousands) {
  start_capped();
  const std::vector<std::string> prefixes{"", "k", "k1", "k10", "k1/", "k0", "k2", "l"};
  std::vector<RespClient> clients;
  for (const std::string& prefix : prefixes) {
    clients.push_back(server().connect());
    clients.back().pipeline(
        {{"HELLO", "3"}, {"CLIENT", "TRACKING", "on", "BCAST", "PREFIX", prefix}});
  }
  ASSERT_EQ(ask({"SET", "k10x", "v"}), "+OK");
  for (std::size_t i = 0; i < prefixes.size(); ++i) {
    const bool is_told = clients[i].call({"PING"}).type == RespValue::Type::Push;
    EXPECT_EQ(is_told, std::string_view("k10x").starts_with(prefixes[i])) << prefixes[i];
  }
  clients.clear();

  // Comparing each key with each prefix would pass the cap on CPU time.
  Request track{"CLIENT", "TRACKING", "on", "BCAST"};
  Request write{"MSET"};
  for (int i = 0; i < 50'000; ++i) {
    track.append_range(Request{"PREFIX", fmt::format("{}:", i)});
    write.append_range(Request{std::to_string(i), "v"});
  }
  ASSERT_EQ(ask(track), "+OK");
  EXPECT_EQ(ask(write), "+OK");
}

}  // namespace
}  // namespace mayfly::test
