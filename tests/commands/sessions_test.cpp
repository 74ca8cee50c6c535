// What passes between clients, or depends on time: transactions, messages, tracking and pauses.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "commands/test_engine.hpp"
#include "server/engine.hpp"
#include "support/scratch_directory.hpp"

namespace mayfly::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Connected : public EngineTest {
 protected:
  // Sends inline requests, apart by "; ", and shows all that comes back, without quotes.
  static std::string talk(TestClient& speaker, std::string lines = "") {
    for (size_t at = 0; (at = lines.find("; ")) != std::string::npos;) lines.replace(at, 2, "\r\n");
    speaker.send(lines.empty() ? "" : lines + "\r\n");
    std::string shown;
    for (const RespValue& reply : speaker.receive()) shown += render(reply) + ' ';
    std::erase(shown, '"');
    return shown.substr(0, shown.size() - 1);
  }

  TestClient& having_sent(const std::string& lines) {
    TestClient& other = connect();
    talk(other, lines);
    return other;
  }

  // Lets time pass as the reactor would without ticks: from alarm to alarm.
  void sleep_for(Duration duration) {
    const SteadyTime end = clock.steady() + duration;
    for (auto next = engine().cron.next_alarm(); next && *next <= end;
         next = engine().cron.next_alarm()) {
      advance(std::max(*next - clock.steady(), Duration()));
      while (engine().cron.has_work()) engine().cron.run_slice();
    }
    advance(end - clock.steady());
  }
};

using Transactions = Connected;

TEST_F(Transactions, AWatchedKeyThatExpiresAborts) {
  talk(client(), "SET k 5 PX 100; WATCH k; MULTI; INCR k");
  advance(101ms);
  EXPECT_EQ(talk(client(), "EXEC; EXISTS k"), "*nil :0");
}

TEST_F(Transactions, AKeyThatWasDeadWhenWatchedDoesNot) {
  run("SET k v PX 1");
  advance(2ms);
  talk(client(), "CLIENT PAUSE 5 WRITE; WATCH k");
  run_for(100ms);
  EXPECT_EQ(talk(client(), "DBSIZE; MULTI; EXEC"), ":0 +OK *[]");
}

TEST_F(Transactions, AnotherClientsChangeOrAFieldsExpiryAborts) {
  TestClient& first = having_sent("WATCH a");
  TestClient& second = having_sent("HSET h f v; HSETEX h PX 5 FIELDS 1 g v; WATCH h");
  talk(client(), "SET a 1; DEL a");
  advance(6ms);
  EXPECT_EQ(talk(first, "MULTI; EXEC"), "+OK *nil");
  EXPECT_EQ(talk(second, "MULTI; EXEC"), "+OK *nil");
  EXPECT_EQ(statistic("total_watched_keys"), 0);
}

TEST_F(Transactions, TimeStandsStill) {
  restart("enable-debug-command yes");
  talk(client(), "MULTI; SET k v PX 5; DEBUG SLEEP 1; PTTL k");
  EXPECT_EQ(talk(client(), "EXEC; GET k"), "*[+OK, +OK, :5] $nil");
}

TEST_F(Transactions, ARefusedCommandSpoilsThemAll) {
  EXPECT_THAT(talk(client(), "MULTI; SET a v; EXPIRE a; SET b v; EXEC"), HasSubstr("-EXECABORT"));
  expect("EXISTS a b", ":0");
}

TEST_F(Transactions, BlockedClientsSeeOnlyTheOutcome) {
  TestClient& waiter = having_sent("BLPOP q 0");
  talk(client(), "MULTI; RPUSH q a b; LPOP q; EXEC");
  EXPECT_EQ(talk(waiter), "*[q, b]");
}

TEST_F(Transactions, EffectsAreOneTransactionOrNone) {
  take_effects();
  talk(client(), "MULTI; GET k; EXEC; MULTI; INCR k; GET k; EXEC");
  EXPECT_EQ(take_effects(), encode_request({"MULTI"}) + encode_request({"SELECT", "0"}) +
                                encode_request({"INCR", "k"}) + encode_request({"EXEC"}));
}

TEST_F(Transactions, TheQueueCountsAgainstTheQueryBufferLimit) {
  configure("client-query-buffer-limit 1mb");
  run("MULTI");
  for (int i = 0; i < 11; ++i)
    client().send(encode_request({"SET", "k", std::string(100'000, 'v')}));
  EXPECT_FALSE(client().is_open());
}

using Messages = Connected;

TEST_F(Messages, ReachChannelsPatternsAndShardsApart) {
  TestClient& leaver = having_sent("SUBSCRIBE news");
  TestClient& old = having_sent("SUBSCRIBE news; PSUBSCRIBE n*");
  TestClient& sharded = having_sent("HELLO 3; SSUBSCRIBE news");
  disconnect(leaver);
  EXPECT_EQ(talk(client(), "PUBLISH news a; SPUBLISH news b"), ":2 :1");
  EXPECT_EQ(talk(old), "*[message, news, a] *[pmessage, n*, news, a]");
  EXPECT_EQ(talk(sharded), ">[smessage, news, b]");
  talk(old, "UNSUBSCRIBE");
  EXPECT_EQ(statistic("pubsub_channels"), 0);
}

TEST_F(Messages, ToThePublisherItselfFollowItsReply) {
  talk(client(), "HELLO 3; SUBSCRIBE c; MULTI; PUBLISH c m; PING");
  EXPECT_EQ(talk(client(), "EXEC"), "*[:1, +PONG] >[message, c, m]");
}

TEST_F(Messages, ALongOneOutlivesItsPublisherAndItsFirstReader) {
  TestClient& early = having_sent("SUBSCRIBE c");
  TestClient& late = having_sent("PSUBSCRIBE *");
  const std::string text(100'000, 'm');
  run_request({"PUBLISH", "c", text});
  run_request({"PUBLISH", "other", std::string(text.size(), 'x')});
  EXPECT_LT(statistic("mem_clients_normal"), 3 * 100'000);
  EXPECT_EQ(early.receive().at(0).elements.at(2).text, text);
  disconnect(early);
  EXPECT_EQ(late.receive().at(0).elements.at(3).text, text);
}

TEST_F(Messages, ASlowSubscriberIsDroppedAndHurtsNobody) {
  configure("client-output-buffer-limit pubsub 10000 0 0");
  TestClient& slow = having_sent("SUBSCRIBE c");
  TestClient& quick = having_sent("SUBSCRIBE c");
  for (int i = 0; i < 20; ++i) {
    run_request({"PUBLISH", "c", std::string(1000, 'm')});
    EXPECT_EQ(quick.receive().size(), 1);
  }
  EXPECT_FALSE(slow.is_open());
  EXPECT_EQ(statistic("client_output_buffer_limit_disconnections"), 1);
}

TEST_F(Messages, ASubscribersLimitIsTheOneInForceAndLeavesNoHalfMessage) {
  configure("client-output-buffer-limit pubsub 1mb 0 0");
  TestClient& subscriber = having_sent("SUBSCRIBE c; PING");
  const Request publish{"PUBLISH", "c", std::string(2 << 20, 'm')};
  run("CONFIG SET client-output-buffer-limit 'pubsub 3mb 0 0'");
  run_request(publish);
  EXPECT_TRUE(subscriber.is_open());
  run_request(publish);
  EXPECT_EQ(subscriber.state().state(), Client::State::Closed);
}

TEST_F(Messages, AnExpiredEventComesOnceInTheMillisecondAfterTheDeadline) {
  talk(client(), "CONFIG SET hz 1 notify-keyspace-events Exhm; SET k v PX 30; SET late v PX 20");
  talk(client(), "HSETEX h PX 40 FIELDS 1 f v; PEXPIRE late 5000");
  TestClient& listener = having_sent(
      "SUBSCRIBE __keyevent@0__:expired __keyevent@0__:hexpired __keyevent@0__:keymiss");
  sleep_for(30ms + 999us);
  EXPECT_EQ(talk(listener), "");
  sleep_for(1us);
  EXPECT_EQ(talk(listener), "*[message, __keyevent@0__:expired, k]");
  sleep_for(10ms);
  run("GET k");
  tick();
  EXPECT_EQ(talk(listener),
            "*[message, __keyevent@0__:hexpired, h] *[message, __keyevent@0__:keymiss, k]");
}

TEST_F(Messages, TheExpiryOfASetsMemberDoesNotWaitForATick) {
  talk(client(), "SADD s m; SPEXPIRE s 10 MEMBERS 1 m; ZADD z 1 m; ZPEXPIRE z 30 MEMBERS 1 m");
  TestClient& listener = having_sent("SUBSCRIBE __keyevent@0__:sexpired __keyevent@0__:zexpired");
  talk(client(), "CONFIG SET hz 1 notify-keyspace-events Es");
  sleep_for(11ms);
  EXPECT_EQ(talk(listener), "*[message, __keyevent@0__:sexpired, s]");
  talk(client(), "CONFIG SET notify-keyspace-events Ez");
  sleep_for(20ms);
  EXPECT_EQ(talk(listener), "*[message, __keyevent@0__:zexpired, z]");
}

TEST_F(Messages, NoAlarmIsSetForExpiryThatNobodyHearsOf) {
  talk(client(), "CONFIG SET notify-keyspace-events Ex; SET k v PX 30");
  EXPECT_FALSE(engine().cron.next_alarm());
}

TEST_F(Messages, MonitorShowsCommandsButNoPasswords) {
  TestClient& monitor = having_sent("MONITOR");
  talk(client(), "AUTH default hunter2; ACL SETUSER u >hunter2; SELECT 1; MULTI; GET 'a b'; EXEC");
  const std::string seen = talk(monitor);
  EXPECT_THAT(seen, HasSubstr("+1800000000.000000 [1 127.0.0.1:50001] GET a b +1800000000.000000"));
  EXPECT_THAT(seen, HasSubstr("AUTH (redacted) (redacted)"));
  EXPECT_THAT(seen, Not(HasSubstr("hunter2")));
}

TEST_F(Messages, ClientReplySilencesARequestThatBlocksHoweverItsWaitEnds) {
  for (const std::string wait : {"BLPOP queue 0.01", "WAIT 1 10"}) {
    TestClient& late = having_sent("CLIENT REPLY SKIP; " + wait + "; ECHO next");
    advance(10ms);
    EXPECT_EQ(talk(late), "next") << wait;

    for (const std::string_view reason : {"TIMEOUT", "ERROR"}) {
      TestClient& unblocked = having_sent("CLIENT REPLY SKIP; " + wait + "; ECHO next");
      expect(fmt::format("CLIENT UNBLOCK {} {}", unblocked.state().id, reason), ":1");
      EXPECT_EQ(talk(unblocked), "next") << wait;
    }
  }
  TestClient& served = having_sent("CLIENT REPLY SKIP; BLPOP queue 0; LLEN queue");
  expect("RPUSH queue a b", ":2");
  EXPECT_EQ(talk(served), ":1");

  TestClient& demoted = having_sent("CLIENT REPLY OFF; BLPOP other 0");
  expect("REPLICAOF 127.0.0.1 1", "+OK");
  EXPECT_EQ(talk(demoted), "");
}

TEST_F(Messages, ACommandWithoutAReplyStillHasItsPlaceInThatOfExec) {
  for (const std::string silent : {"CLIENT REPLY OFF", "CLIENT REPLY SKIP", "REPLCONF ACK 0"}) {
    TestClient& sender = connect();
    sender.send("MULTI\r\n" + silent + "\r\nECHO a\r\nEXEC\r\n");
    const std::vector<RespValue> results = sender.receive().at(3).elements;
    ASSERT_EQ(results.size(), 2) << silent;
    EXPECT_EQ(results[0].text + results[1].text, "OKa") << silent;
  }
}

TEST_F(Messages, ClientReplyChangesNothingButTheReplies) {
  EXPECT_EQ(talk(having_sent("HELLO 3"), "CLIENT REPLY SKIP; HELLO; GET k"), "_");
  EXPECT_EQ(talk(client(), "CLIENT REPLY SKIP; CLIENT REPLY SKIP; ECHO a; ECHO b"), "b");
  EXPECT_EQ(talk(client(), "CLIENT REPLY SKIP; RESET; ECHO a"), "a");
  having_sent(
      R"lua(CLIENT REPLY OFF; EVAL "redis.call('WAIT', 0, 0) redis.call('SET', 'k', 'v')" 0)lua");
  expect("GET k", "'v'");
}

TEST_F(Messages, ClientUnblockEndsAWaitForReplicas) {
  TestClient& waiter = having_sent("WAIT 1 0; WAITAOF 0 1 0");
  expect(fmt::format("CLIENT UNBLOCK {}", waiter.state().id), ":1");
  EXPECT_EQ(talk(waiter), ":0");
  expect(fmt::format("CLIENT UNBLOCK {} ERROR", waiter.state().id), ":1");
  EXPECT_EQ(talk(waiter), "-UNBLOCKED client unblocked via CLIENT UNBLOCK");
  EXPECT_EQ(statistic("total_error_replies"), 1);
  expect("WAIT 1 9223372036854775807", "-ERR timeout is out of range");
}

TEST_F(Messages, ClientReplySilencesRepliesAndErrors) {
  EXPECT_EQ(talk(client(),
                 "CLIENT REPLY SKIP; INCR n; INCR n; CLIENT REPLY OFF; INCR n; NOSUCH; "
                 "CLIENT REPLY SKIP; INCR n; CLIENT REPLY ON; GET n"),
            ":2 +OK 4");
}

using Caching = Connected;

TEST_F(Caching, AReaderIsToldOnceOfAChangeOrAnExpiry) {
  run("SET mortal v PX 7");
  TestClient& reader = having_sent("HELLO 3; CLIENT TRACKING on; MGET k mortal");
  talk(client(), "SET k 1 EX 9; SET k 2; SET unread 1");
  EXPECT_EQ(talk(reader), ">[invalidate, *[k]]");
  sleep_for(8ms);
  EXPECT_EQ(talk(reader), ">[invalidate, *[mortal]]");
  EXPECT_EQ(talk(reader, "GET k; DEL k"), "2 :1 >[invalidate, *[k]]");
  run("FLUSHALL");
  EXPECT_EQ(talk(reader), ">[invalidate, _]");
}

TEST_F(Caching, NoInvalidationIsLostToBlockingOrResetStatistics) {
  TestClient& reader = having_sent("HELLO 3; CLIENT TRACKING on; XREAD BLOCK 0 STREAMS s 0");
  talk(client(), "XADD s 1-1 a b; XADD s 2-1 a b");
  EXPECT_THAT(talk(reader), HasSubstr("invalidate"));
  for (int round = 0; round < 2; ++round) {
    run("CONFIG RESETSTAT");
    talk(reader, "GET k");
    run("SET k v");
    EXPECT_THAT(talk(reader), HasSubstr("invalidate"));
  }
}

TEST_F(Caching, ModesChooseTheKeys) {
  TestClient& in =
      having_sent("HELLO 3; CLIENT TRACKING on OPTIN; CLIENT CACHING yes; GET a; GET b");
  TestClient& out =
      having_sent("HELLO 3; CLIENT TRACKING on OPTOUT; CLIENT CACHING no; GET a; GET b");
  TestClient& all = having_sent("HELLO 3; CLIENT TRACKING on BCAST PREFIX a NOLOOP");
  talk(client(), "SET a 1 EX 9; SET b 1; SET a 2");
  EXPECT_EQ(talk(in), ">[invalidate, *[a]]");
  EXPECT_EQ(talk(out), ">[invalidate, *[b]]");
  EXPECT_EQ(talk(all, "SET ab 1"), ">[invalidate, *[a]] >[invalidate, *[a]] +OK");
}

TEST_F(Caching, InvalidationsCanBeRedirected) {
  TestClient& target = having_sent("SUBSCRIBE __redis__:invalidate");
  TestClient& reader = having_sent("HELLO 3; CLIENT TRACKING on REDIRECT 1; MGET a b");
  run("SET a 1");
  EXPECT_EQ(talk(target), "*[message, __redis__:invalidate, *[a]]");
  disconnect(target);
  run("SET b 1");
  EXPECT_EQ(talk(reader), ">[tracking-redir-broken, :1]");
}

TEST_F(Caching, AFullTableInvalidatesWhatItForgets) {
  configure("tracking-table-max-keys 2");
  talk(client(), "HELLO 3; CLIENT TRACKING on; MGET a b a");
  EXPECT_THAT(talk(client(), "GET c"), HasSubstr("_ >[invalidate, "));
  EXPECT_EQ(engine().tracking.key_count(), 2);
}

using Pausing = Connected;

TEST_F(Pausing, WritesWaitAndDeadKeysAreHiddenButKept) {
  talk(client(), "SET k v PX 40; CLIENT PAUSE 200 WRITE");
  TestClient& writer = having_sent("SET w 1; GET w");
  run_for(100ms);
  EXPECT_EQ(talk(client(), "GET k; EXISTS k w; TTL k; PEXPIRETIME k; DBSIZE"),
            "$nil :0 :-2 :-2 :1");
  EXPECT_EQ(talk(writer), "");
  expect("CLIENT UNBLOCK 2", ":0");
  sleep_for(100ms);
  EXPECT_EQ(talk(writer), "+OK 1");
}

TEST_F(Pausing, TimeSpentWaitingIsNotIdleTime) {
  configure("timeout 1");
  expect("CLIENT PAUSE 5000 WRITE", "+OK");
  TestClient& writer = having_sent("SET k v");
  advance(5s);
  tick();
  EXPECT_EQ(talk(writer), "+OK");
}

TEST_F(Pausing, ATransactionThatWritesWaitsAtExec) {
  TestClient& writer = having_sent("MULTI; INCR n");
  run("CLIENT PAUSE 1000 WRITE");
  EXPECT_EQ(talk(writer, "EXEC"), "");
  run("CLIENT UNPAUSE");
  EXPECT_EQ(talk(writer), "*[:1]");
}

TEST_F(Pausing, AScriptThatDeclaresNoWritesGoesOn) {
  run("CLIENT PAUSE 100 WRITE");
  EXPECT_EQ(talk(client(), R"(EVAL "#!lua flags=no-writes\nreturn 1" 0; EVAL "return 2" 0)"), ":1");
}

TEST_F(Pausing, LatencyRecordsWhatReachesItsThreshold) {
  restart("enable-debug-command yes\nlatency-monitor-threshold 10");
  talk(client(), "DEBUG SLEEP 0.009; DEBUG SLEEP 0.05; DEBUG SLEEP 0.02");
  EXPECT_EQ(talk(client(), "LATENCY LATEST; LATENCY RESET"),
            "*[*[command, :1800000000, :50, :50]] :1");
}

TEST_F(Pausing, LatencyKeepsTheLast160Spikes) {
  restart("enable-debug-command yes\nlatency-monitor-threshold 10");
  for (int i = 0; i < 200; ++i) run("DEBUG SLEEP 1");
  EXPECT_EQ(run("LATENCY HISTORY command").elements.size(), 160U);
}

using Rights = Connected;

TEST_F(Rights, LosingAUserOrAChannelClosesItsClients) {
  talk(client(), "ACL SETUSER a on nopass +@all &x &y; ACL SETUSER b on nopass +@all");
  TestClient& on_x = having_sent("AUTH a any; SUBSCRIBE x");
  TestClient& on_y = having_sent("AUTH a any; SUBSCRIBE y");
  TestClient& deleted = having_sent("AUTH b any");
  talk(client(), "ACL SETUSER a resetchannels &y; ACL DELUSER b");
  EXPECT_FALSE(on_x.is_open());
  EXPECT_TRUE(on_y.is_open());
  EXPECT_FALSE(deleted.is_open());
}

TEST_F(Rights, ABlockedClientIsCheckedAgainBeforeItIsServed) {
  run("ACL SETUSER u on nopass +@all ~q");
  TestClient& waiter = having_sent("AUTH u any; BLPOP q 0");
  talk(client(), "ACL SETUSER u resetkeys; RPUSH q secret");
  EXPECT_EQ(talk(waiter), "-NOPERM No permissions to access a key");
}

TEST_F(Rights, TheKeysThatAreCheckedAreThoseThatTheCommandUses) {
  talk(client(), "ACL SETUSER app on nopass +@all ~app:* ~streams; GEOADD app:map 1 1 m");
  talk(client(), "XGROUP CREATE secret g 0 MKSTREAM; XGROUP CREATE app:log streams 0 MKSTREAM");
  TestClient& app = having_sent("AUTH app any");
  for (const std::string_view request :
       {"GEORADIUS app:map 1 1 1 km STORE app:near STORE secret",
        "GEORADIUSBYMEMBER app:map m 1 km STOREDIST app:near STOREDIST secret",
        "GEORADIUS app:map 1 1 1 km STORE app:near STOREDIST secret",
        "XREADGROUP NOACK GROUP g streams streams secret >"}) {
    app.expect(request, "-NOPERM No permissions to access a key");
  }
  app.expect("GEORADIUS app:map 1 1 1 km STORE app:near", ":1");
  app.expect("XREADGROUP COUNT 1 GROUP streams c STREAMS app:log 0", "*[*['app:log', *[]]]");
  expect("COMMAND GETKEYS GEORADIUS map 1 1 1 km STOREDIST store ASC", "*['map', 'store']");
}

TEST_F(Rights, TheLogGroupsWhatRepeats) {
  run("ACL SETUSER u on >p +get");
  having_sent("AUTH u p; GET a; GET b; GET a");
  EXPECT_THAT(talk(client(), "ACL LOG 1"),
              HasSubstr("count, :2, reason, key, context, toplevel, object, a, username, u"));
  EXPECT_EQ(statistic("acl_access_denied_key"), 3);
}

TEST_F(Rights, RequirepassGuardsADefaultUserWithoutPasswordsOfItsOwn) {
  restart("user default on nopass ~* &* +@all\nrequirepass outer");
  EXPECT_EQ(talk(client(), "PING; AUTH outer"), "-NOAUTH Authentication required. +OK");
  restart("user default on \">own one\" ~* +@all\nrequirepass outer");
  expect("AUTH outer", "-WRONGPASS...");
  expect("AUTH 'own one'", "+OK");
}

TEST_F(Rights, AFileIsLoadedWholeOrNotAtAllAndSaved) {
  const ScratchDirectory directory;
  const std::string path =
      directory.write("users.acl", "\xEF\xBB\xBFuser a on >p ~* +get (+set ~k)\r\n");
  restart("aclfile " + path);
  TestClient& logged_in = having_sent("AUTH a p");
  talk(client(), "ACL SETUSER b on >q +ping; ACL SAVE; ACL DELUSER b; ACL LOAD");
  EXPECT_EQ(talk(logged_in, "SET k v; AUTH b q"), "+OK +OK");

  directory.write("users.acl", "user c on\nuser d hunter2\n");
  expect("ACL LOAD", fmt::format("-ERR {}:2: user: rule 1: Syntax error; a rule is...", path));
  directory.write("users.acl", "user c on +@all ~c:*\u00A0-flushall\n");
  expect("ACL LOAD", fmt::format("-ERR {}:1: holds a no-break space...", path));
  expect("ACL USERS", "*['a', 'b', 'default']");
}

TEST_F(Rights, AFileHasNoQuotesAndKeepsTheDefaultUsersPassword) {
  const ScratchDirectory directory;
  const std::string config =
      "aclfile " + directory.write("users.acl", "user a on >it's ~a\"b +@all");
  restart(config);
  talk(client(), "CONFIG SET requirepass secret; ACL SETUSER a ~c\u00A0d; ACL SAVE");
  restart(config);
  EXPECT_EQ(talk(client(), R"(PING; AUTH a "it's"; GET 'a"b')"),
            "-NOAUTH Authentication required. +OK $nil");

  directory.write("users.acl", "user a on (>secret +get");
  EXPECT_THAT(talk(client(), "ACL LOAD"),
              testing::AllOf(HasSubstr("parenthesis"), Not(HasSubstr("secret"))));
  directory.write("users.acl", "user a on\nuser a off");
  EXPECT_THAT(talk(client(), "ACL LOAD"), HasSubstr(":2: user: an earlier line has the same user"));
}

TEST_F(Rights, ARenamedCommandKeepsItsRulesAndItsEffects) {
  restart("rename-command INCR b\nrename-command FLUSHALL \"\"\nrename-command LOLWUT \"\"");
  take_effects();
  expect("INCR n", "-ERR unknown command 'INCR'...");
  expect("FLUSHALL", "-ERR unknown command 'FLUSHALL'");
  expect("x n", "-ERR unknown command 'x'...");
  expect("B n", ":1");
  EXPECT_THAT(take_effects(), HasSubstr(encode_request({"incr", "n"})));
  run("ACL SETUSER default -incr");
  expect("b n", "-NOPERM User default has no permissions to run the 'incr' command");
}

}  // namespace
}  // namespace mayfly::test
