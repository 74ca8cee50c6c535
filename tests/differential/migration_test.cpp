// Data files that the real servers write, opened by the others.
#include <array>
#include <filesystem>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "protocol/ascii.hpp"
#include "support/eventually.hpp"
#include "support/server_process.hpp"
#include "support/workload/workload.hpp"

namespace mayfly::test {
namespace {

using namespace std::chrono_literals;

constexpr const char* kLibrary =
    "#!lua name=kept\nredis.register_function('seven', function() return 7 end)";

// What random commands seldom leave behind: every width of number, and sizes at the limits of
// forms.
std::vector<Request> awkward_data(bool for_old_redis) {
  std::vector<Request> requests{{"SELECT", "1"}, {"FUNCTION", "LOAD", "REPLACE", kLibrary}};
  std::vector<std::string> items;
  for (const int bits : {0, 3, 6, 7, 11, 12, 14, 15, 22, 23, 30, 31, 62}) {
    for (const int sign : {1, -1}) items.push_back(std::to_string(sign * (int64_t{1} << bits)));
  }
  for (const std::string& number : items)
    requests.push_back({"SADD", "numbers" + std::to_string(number.size() / 5), number});
  for (const size_t size : {0, 63, 64, 122, 123, 253, 254, 4095, 4096, 16377, 16379}) {
    items.emplace_back(size, 'x');
  }
  // Redis 6 and 8 disagree on how a listpack ends items of these sizes, and the later one crashes.
  if (!for_old_redis)
    items.insert(items.end(), {std::string(16378, 'x'), std::string(2097146, 'x')});
  for (const std::string& item : items) {
    const std::string size = item.size() < 64 ? "small" : "large";
    requests.insert(requests.end(),
                    {{"RPUSH", "list", item},
                     {"SADD", size + " set", item},
                     {"HSET", size + " hash", item, item},
                     {"ZADD", size + " zset", fmt::format("{}.1", item.size()), item},
                     {"XADD", "stream", fmt::format("{}-5", requests.size()), item, item, "f", "v"},
                     {"SET", "string " + item.substr(0, 100), item, "EX", "1000"}});
  }
  for (const char* hash : {"small hash", "large hash"}) {
    requests.push_back({"HSET", hash, "timed", "v"});
    requests.push_back({"HPEXPIREAT", hash, "50000000000000", "FIELDS", "1", "timed"});
  }
  requests.insert(requests.end(),
                  {{"XGROUP", "CREATE", "stream", "g", "0"},
                   {"XREADGROUP", "GROUP", "g", "c", "COUNT", "5", "STREAMS", "stream", ">"},
                   {"XDEL", "stream", "34-5"},
                   {"XNACK", "stream", "g", "FAIL", "IDS", "1", "28-5"}});
  return requests;
}

// The other servers round the workload's shortest timeouts down to for ever, and some of its
// scripts crash Redis 6.
bool suits_every_server(const Request& request) {
  return std::ranges::none_of(request, [](const std::string& word) {
    const std::string name = lowercase(word);
    return name.starts_with("bl") || name.starts_with("br") || name.starts_with("bz") ||
           name.starts_with("eval");
  });
}

struct Journey {
  const char* name;
  std::string (*origin)();
  bool by_log;
};

void PrintTo(const Journey& journey, std::ostream* stream) {
  *stream << journey.name;
}

class Migration : public testing::TestWithParam<Journey> {
 protected:
  void fill(const ServerProcess& server) {
    RespClient client = server.connect();
    for (int half = 0; half < 2; ++half) {
      std::vector<Request> requests;
      for (Step& step : workload_.next(3000)) {
        if (suits_every_server(step.request)) requests.push_back(std::move(step.request));
      }
      client.pipeline(requests);
      client.pipeline(awkward_data(GetParam().origin == old_redis_binary));
      if (half == 0 && GetParam().by_log) rewrite(client);
    }
    if (!GetParam().by_log) client.call({"SAVE"});
  }

  static void rewrite(RespClient& client) {
    client.call({"BGREWRITEAOF"});
    ASSERT_TRUE(eventually(
        [&] { return info_field(client.call({"INFO"}), "aof_rewrite_in_progress") == "0"; }));
  }

  // It works on a copy of another server's files.
  static std::unique_ptr<ServerProcess> open(const std::string& binary,
                                             const ScratchDirectory& home,
                                             const ServerProcess& other) {
    std::filesystem::copy(other.connect().call({"CONFIG", "GET", "dir"}).elements.at(1).text,
                          home.path(), std::filesystem::copy_options::recursive);
    return std::make_unique<ServerProcess>(
        binary, std::vector<std::string>{"--dir", home.path(), "--appendonly", logs()});
  }

  static std::string logs() { return GetParam().by_log ? "yes" : "no"; }

  testing::AssertionResult agree(const ServerProcess& actual, const ServerProcess& expected) {
    RespClient first = actual.connect();
    RespClient second = expected.connect();
    if (first.call({"FCALL", "seven", "0"}).is_error() !=
        second.call({"FCALL", "seven", "0"}).is_error()) {
      return testing::AssertionFailure() << "the function is lost";
    }
    const auto difference =
        workload_.compare_data([&](const Request& request) { return first.call(request); },
                               [&](const Request& request) { return second.call(request); }, 5s);
    return difference ? testing::AssertionFailure() << difference->description
                      : testing::AssertionSuccess();
  }

  Workload workload_{11};
  std::array<ScratchDirectory, 3> homes_;
};

// Redis 8.8 opens the files of all the others but Valkey, and then says what they hold.
TEST_P(Migration, KeepsEveryTypeOnTheWayToMayflyAndBackToRedis) {
  const ServerProcess origin(GetParam().origin(), {"--hz", "500", "--appendonly", logs()});
  fill(origin);
  const auto mayfly = open(mayfly_binary(), homes_[0], origin);
  const auto witness =
      GetParam().origin == valkey_binary ? nullptr : open(redis_binary(), homes_[1], origin);
  ASSERT_TRUE(agree(*mayfly, witness ? *witness : origin));

  RespClient client = mayfly->connect();
  if (GetParam().by_log) rewrite(client);
  fill(*mayfly);
  EXPECT_TRUE(agree(*open(redis_binary(), homes_[2], *mayfly), *mayfly));
}

INSTANTIATE_TEST_SUITE_P(From, Migration,
                         testing::Values(Journey{"RedisSnapshot", redis_binary, false},
                                         Journey{"RedisLog", redis_binary, true},
                                         Journey{"ValkeySnapshot", valkey_binary, false},
                                         Journey{"ValkeyLog", valkey_binary, true},
                                         Journey{"OldRedisSnapshot", old_redis_binary, false},
                                         Journey{"OldRedisLog", old_redis_binary, true}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace mayfly::test
