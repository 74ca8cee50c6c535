// Redis 8.8 has deadlines only for the fields of hashes, so those stand in for members.
#include <gmock/gmock.h>

#include "differential/server_pair.hpp"
#include "support/eventually.hpp"
#include "support/workload/grammar.hpp"

namespace mayfly::test {
namespace {

using testing::HasSubstr;

TEST(MemberExpiry, AnswersAsRedisDoesForFields) {
  Grammar grammar;
  grammar.define("name", one_of({"a", "b", "c", "d"}));
  grammar.define("time",
                 one_of({"1000", "40000000000", "40000000001", "4000000000000", "-1", "x"}));
  const Grammar::Production make = grammar.compile(
      "((expireat | pexpireat) k <time> {NX | XX | GT | LT} | (expire | pexpire) k 0"
      " | persist k | expiretime k | pexpiretime k) FIELDS (#<name> | ~3 a)");
  Dice dice(1);
  for (const char initial : {'s', 'z'}) {
    ServerPair servers(3);
    for (int step = 0; step < 2000; ++step) {
      const std::string name(1, static_cast<char>('a' + dice.below(3)));
      servers.redis.call({"HSETNX", "k", name, "v"});
      servers.mayfly.call(initial == 's' ? Request{"SADD", "k", name}
                                         : Request{"ZADD", "k", std::to_string(step), name});
      std::vector<Request> requests(1);
      make(dice, requests);
      Request on_fields = requests.front();
      Request on_members = on_fields;
      on_fields[0].insert(0, 1, 'h');
      on_members[0].insert(0, 1, initial);
      std::ranges::replace_if(
          on_members,
          [](const std::string& word) { return word.size() == 6 && std::tolower(word[0]) == 'f'; },
          "MEMBERS");
      const RespValue expected = servers.redis.call(on_fields);
      const RespValue actual = servers.mayfly.call(on_members);
      ASSERT_TRUE(expected.is_error() ? actual.is_error() : actual == expected)
          << render(on_members) << " gives " << actual;
    }
  }
}

TEST(MemberExpiry, IsRefusedByRedisInSnapshotsPayloadsAndSyncs) {
  ServerPair servers(2);
  servers.mayfly.pipeline(
      {{"SADD", "s", "a"}, {"SEXPIRE", "s", "99", "MEMBERS", "1", "a"}, {"SAVE"}});
  EXPECT_TRUE(servers.redis.call({"RESTORE", "s", "0", servers.mayfly.call({"DUMP", "s"}).text})
                  .is_error());
  for (const std::string& binary : {redis_binary(), valkey_binary()}) {
    const ReservedPort port;
    ChildProcess peer(binary, {"--dir", servers.mayfly_server.directory().path(), "--bind",
                               "127.0.0.1", "--port", std::to_string(port.port())});
    EXPECT_EQ(peer.wait(), 1) << peer.log();
  }

  servers.redis.call({"REPLICAOF", "127.0.0.1", std::to_string(servers.mayfly_server.port())});
  EXPECT_TRUE(eventually(
      [&] { return servers.redis_server.log().contains("only Mayfly can be a replica"); }));
  servers.mayfly.call({"SPERSIST", "s", "MEMBERS", "1", "a"});
  EXPECT_TRUE(eventually([&] { return servers.redis.call({"EXISTS", "s"}).text == "1"; }));
  EXPECT_THAT(servers.mayfly.call({"SEXPIRE", "s", "99", "MEMBERS", "1", "a"}).text,
              HasSubstr("not Mayfly"));
}

}  // namespace
}  // namespace mayfly::test
