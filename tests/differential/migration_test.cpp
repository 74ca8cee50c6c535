// Data files that the real servers write, opened by the others.
#include <array>

#include "differential/every_type.hpp"

namespace mayfly::test {
namespace {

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
    data_.write_to(client);
    if (GetParam().by_log) rewrite(client);
    data_.write_to(client);
    if (!GetParam().by_log) client.call({"SAVE"});
  }

  static void rewrite(RespClient& client) {
    client.call({"BGREWRITEAOF"});
    ASSERT_TRUE(rewrite_ends(client));
  }

  // It works on a copy of another server's files.
  static std::unique_ptr<ServerProcess> open(const std::string& binary,
                                             const ScratchDirectory& home,
                                             const ServerProcess& other) {
    home.copy_from(other.connect().call({"CONFIG", "GET", "dir"}).elements.at(1).text);
    return std::make_unique<ServerProcess>(
        binary, std::vector<std::string>{"--dir", home.path(), "--appendonly", logs()});
  }

  static std::string logs() { return GetParam().by_log ? "yes" : "no"; }

  EveryType data_{GetParam().origin == old_redis_binary};
  std::array<ScratchDirectory, 3> homes_;
};

// Redis 8.8 opens the files of all the others but Valkey, and then says what they hold.
TEST_P(Migration, KeepsEveryTypeOnTheWayToMayflyAndBackToRedis) {
  // With everysec, the peers put a write to the log off while a sync is under way.
  const ServerProcess origin(GetParam().origin(),
                             {"--hz", "500", "--appendonly", logs(), "--appendfsync", "no"});
  fill(origin);
  const auto mayfly = open(mayfly_binary(), homes_[0], origin);
  const auto witness =
      GetParam().origin == valkey_binary ? nullptr : open(redis_binary(), homes_[1], origin);
  ASSERT_TRUE(data_.agree(*mayfly, witness ? *witness : origin));

  RespClient client = mayfly->connect();
  if (GetParam().by_log) rewrite(client);
  fill(*mayfly);
  EXPECT_TRUE(data_.agree(*open(redis_binary(), homes_[2], *mayfly), *mayfly));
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
