// Snapshots and the log on a fake disk: what is stored, which file wins, and what damage does.
#include <set>

#include <gmock/gmock.h>

#include "commands/test_engine.hpp"
#include "server/engine.hpp"
#include "support/resp_client.hpp"

namespace mayfly::test {
namespace {

using testing::HasSubstr;

constexpr std::string_view kLogged = "appendonly yes";
constexpr std::string_view kSaved = "appendonly no\nsave 60 2";

class Stored : public EngineTest {
 protected:
  FakeDisk& disk() { return host.files; }
  std::string path(std::string_view name) {
    return engine().settings.dir + '/' + std::string(name);
  }
  std::string dump() { return path("dump.rdb"); }
  std::string increment(int number = 1) {
    return path(fmt::format("appendonlydir/appendonly.aof.{}.incr.aof", number));
  }
  std::string info(std::string_view name) { return info_field(run("INFO"), name); }

  // Why the server does not start. It must leave the files as they were.
  std::string refusal(std::string_view config = kLogged) {
    const auto before = disk().files();
    try {
      restart(config);
    } catch (const std::runtime_error& error) {
      for (const auto& [name, bytes] : before) EXPECT_EQ(disk().contents(name), bytes) << name;
      return error.what();
    }
    return "it started";
  }

  void finish_jobs() { run_for(300ms); }
};

TEST_F(Stored, ARestartNeitherRevivesAKeyNorExtendsItsLife) {
  restart(kLogged);
  run("SET short v PX 100");
  run("SET long v EX 100");
  run("SET extended 1 PX 100");
  run("HSETEX h PX 100 FIELDS 2 a 1 b 2");
  advance(50ms);
  run("INCR extended");
  run("EXPIRE extended 100");
  run("HPERSIST h FIELDS 1 b");
  clock.advance(10s);
  restart(kLogged);
  expect("MGET short extended", "*[$nil, '2']");
  expect("PTTL long", ":89950");
  expect("HGETALL h", "*['b', '2']");
}

TEST_F(Stored, ARewriteKeepsADeadKeyThatIsStillHeld) {
  restart("appendonly yes\nenable-debug-command yes");
  run("DEBUG SET-ACTIVE-EXPIRE 0");
  run("HSETEX h PX 100 FIELDS 1 a 1");
  advance(200ms);
  run("BGREWRITEAOF");
  finish_jobs();
  clock.step_wall(-1s);
  expect("HPERSIST h FIELDS 1 a", "*[:1]");
  restart(kLogged);
  expect("HGET h a", "'1'");
}

TEST_F(Stored, ATurnIsOneWriteAndUnderAlwaysOneSync) {
  restart("appendonly yes\nappendfsync always");
  run("SET first 1");
  const uint64_t writes = disk().count_of("write");
  const uint64_t syncs = disk().count_of("sync");
  client().send("SET a 1\r\nSET b 2\r\nGET a\r\n");
  run_for(2s);
  EXPECT_EQ(disk().count_of("write"), writes + 1);
  EXPECT_EQ(disk().count_of("sync"), syncs + 1);
}

TEST_F(Stored, EverysecLosesAtMostASecondToAPowerCut) {
  restart(kLogged);
  run("SET k old");
  run_for(1s);
  run("SET k new");
  Random random(1);
  disk().cut_power(random);
  restart(kLogged);
  expect("EXISTS k", ":1");
}

TEST_F(Stored, ATornEndIsCutBackToTheLastWholeCommandOrTransaction) {
  restart(kLogged);
  run("SET a 1");
  const size_t whole = disk().contents(increment()).size();
  client().send("MULTI\r\nSET b 2\r\nSET c 3\r\nEXEC\r\n");
  const std::string log = disk().contents(increment());
  for (size_t size = whole; size < log.size(); ++size) {
    for (const size_t zeros : {0, 300}) {
      disk().put(increment(), log.substr(0, size) + std::string(zeros, '\0'));
      restart(kLogged);
      ASSERT_EQ(disk().contents(increment()).size(), whole) << size;
      expect("MGET a b c", "*['1', $nil, $nil]");
    }
  }
  disk().put(increment(), log.substr(0, whole + 3));
  EXPECT_THAT(refusal("appendonly yes\naof-load-truncated no"), HasSubstr("aof-load-truncated"));
}

TEST_F(Stored, OtherDamageNamesTheFileAndTheOffset) {
  restart(kLogged);
  run("SET a 1");
  const std::string log = disk().contents(increment());
  const std::string where = fmt::format("incr.aof\", at offset {}: ", log.size());
  const std::string later = encode_request({"SET", "z", "1"});
  for (const std::string& damage :
       {std::string("garbage\r\n"), std::string(9, '\0'),
        std::string("*2\r\n$3\r\nDEL\r\n$999\r\na\r\n"), encode_request({"NOSUCH", "a"}),
        encode_request({"LPUSH", "a", "x"}), encode_request({"SELECT", "99"}),
        encode_request({"SHUTDOWN"})}) {
    disk().put(increment(), std::string(log).append(damage).append(later));
    EXPECT_THAT(refusal(), HasSubstr(where)) << damage;
  }

  disk().put(increment(), log + "#TS:1700000000\r\n" + later);
  EXPECT_EQ(refusal(), "it started");
  disk().contents(path("appendonlydir/appendonly.aof.1.base.rdb"))[23] ^= 1;
  EXPECT_THAT(refusal(), HasSubstr("its checksum is wrong"));
  disk().remove(path("appendonlydir/appendonly.aof.manifest"));
  EXPECT_THAT(refusal(), HasSubstr("manifest\" is missing"));
}

TEST_F(Stored, ASnapshotOfTheLogsOwnHistoryYieldsToIt) {
  restart(kLogged);
  run("SET k saved");
  run("SAVE");
  run("BGREWRITEAOF");
  finish_jobs();
  run("SET k logged");
  restart(kLogged);
  expect("GET k", "'logged'");
}

TEST_F(Stored, ASnapshotThatTheLogBeganFromYieldsToIt) {
  restart(kSaved);
  run("SET k saved");
  run("SAVE");
  restart(kLogged);
  expect("APPEND k +logged", ":12");
  restart(kLogged);
  expect("GET k", "'saved+logged'");

  run("CONFIG SET appendonly no");
  run("SAVE");
  run("CONFIG SET appendonly yes");
  finish_jobs();
  run("SET k again");
  restart(kLogged);
  expect("GET k", "'again'");
}

TEST_F(Stored, AnyOtherSnapshotBesideALogIsForTheUserToChoose) {
  restart(kLogged);
  run("SET k 1");
  const std::string early_log = disk().contents(increment());
  run("SET k 2");
  run("SAVE");
  disk().put(increment(), early_log);
  EXPECT_THAT(refusal(), HasSubstr("the snapshot is ahead of the log"));

  restart(kSaved);
  run("SAVE");
  EXPECT_THAT(refusal(),
              testing::AllOf(HasSubstr("while this log was off"), HasSubstr("dump.rdb\" away"),
                             HasSubstr("appendonlydir\" away")));
}

TEST_F(Stored, ALogFromRedisWinsOnlyIfItWouldThere) {
  restart(kLogged);
  run("SET k logged");
  const std::string snapshot = dump();
  std::string& manifest = disk().contents(path("appendonlydir/appendonly.aof.manifest"));
  manifest.erase(0, manifest.find('\n') + 1);
  disk().put(snapshot, std::string("REDIS0011\xff") + std::string(8, '\0'));
  EXPECT_THAT(refusal("save 60 1"), HasSubstr("only under `appendonly yes`"));
  restart(kLogged);
  expect("GET k", "'logged'");
}

TEST_F(Stored, TheDraftOfAFailedRewriteDoesNotExcuseALostManifest) {
  restart(kLogged);
  run("SET k v");
  host.holds_children = true;
  run("BGREWRITEAOF");
  client().send("SHUTDOWN\r\n");
  disk().remove(path("appendonlydir/appendonly.aof.manifest"));
  EXPECT_THAT(refusal(), HasSubstr("manifest\" is missing"));
}

TEST_F(Stored, TheLogDoesNotBeginUntilASavedFileIsInPlace) {
  restart(kSaved);
  host.holds_threads = true;
  run("BGSAVE");
  run("CONFIG SET appendonly yes");
  finish_jobs();
  EXPECT_FALSE(disk().exists(increment()));
  host.holds_threads = false;
  finish_jobs();
  EXPECT_TRUE(disk().exists(increment()));
}

TEST_F(Stored, ReplayIgnoresALowerLimitOnStrings) {
  restart(kLogged);
  run("SETRANGE a 2000000 x");
  run("SETBIT b 16000000 1");
  restart("appendonly yes\nproto-max-bulk-len 1mb");
  expect("STRLEN a", ":2000001");
  expect("STRLEN b", ":2000001");
}

TEST_F(Stored, NoRestartUndoesFlushall) {
  for (const char* ending : {"", "SHUTDOWN NOSAVE\r\n"}) {
    restart(kSaved);
    run("SET k v");
    run("SAVE");
    host.holds_children = true;
    client().send(std::string("FLUSHALL\r\n") + ending);
    restart(kSaved);
    expect("DBSIZE", ":0");
  }
}

TEST_F(Stored, AShutdownWithinAScriptLeavesNoneOfItInTheLog) {
  restart(kLogged);
  run("SET before 1");
  const std::string log = disk().contents(increment());
  std::string log_at_exit;
  TestClient& operator_client = connect();
  clock.set_cost_of_reading(100ms);
  host.on_serve_others = [&] {
    if (host.shutdown_requested) return;
    operator_client.send("SHUTDOWN NOSAVE\r\n");
    log_at_exit = disk().contents(increment());
  };
  client().send("EVAL \"redis.call('set', 'k', 'v') for i = 1, 1e5 do end\" 0\r\n");
  EXPECT_EQ(log_at_exit, log);
}

TEST_F(Stored, AValueThatHoldsRespMayBeTornAnywhere) {
  restart(kLogged);
  run("SET first 1");
  const size_t whole = disk().contents(increment()).size();
  run_request({"SET", "k", encode_request({"cached", "reply"}) + "more"});
  const std::string log = disk().contents(increment());
  for (size_t size = whole; size < log.size(); ++size) {
    disk().put(increment(), log.substr(0, size));
    restart(kLogged);
    ASSERT_EQ(disk().contents(increment()).size(), whole) << size;
  }
}

TEST_F(Stored, WhileTheLogCannotBeWrittenRepliesWaitAndReadsGoOn) {
  restart(kLogged);
  run("SET old 1");
  TestClient& writer = connect();
  disk().failing_action = "write";
  writer.send("SET new 2\r\n");
  run_for(2s);
  EXPECT_TRUE(writer.receive().empty());
  expect("SET later 3", "-MISCONF Errors writing to the AOF file: No space left on device");
  expect("EVAL \"return redis.pcall('DEL', 'old')\" 0", "-MISCONF...");
  expect("GET old", "'1'");
  EXPECT_EQ(info("aof_last_write_status"), "err");

  disk().heal();
  advance(10ms);
  EXPECT_EQ(writer.receive().size(), 1);
  expect("SET later 3", "+OK");
  restart(kLogged);
  expect("MGET old new later", "*['1', '2', '3']");
}

TEST_F(Stored, AFailedSyncIsMendedByARewriteAndNeverTriedAgain) {
  restart("appendonly yes\nappendfsync always");
  TestClient& writer = connect();
  disk().failing_action = "sync";
  writer.send("SET k v\r\n");
  run_for(5s);
  EXPECT_TRUE(writer.receive().empty());
  disk().heal();
  run_for(10s);
  EXPECT_EQ(writer.receive().size(), 1);
  EXPECT_FALSE(disk().exists(increment()));
  Random random(1);
  disk().cut_power(random);
  restart(kLogged);
  expect("GET k", "'v'");
}

TEST_F(Stored, TheLogIsRewrittenOnceItHasDoubled) {
  restart("appendonly yes\nauto-aof-rewrite-min-size 10kb");
  for (int i = 0; i < 2000; ++i) run("INCR counter");
  finish_jobs();
  EXPECT_THAT(statistic("aof_rewrites"), testing::AllOf(testing::Ge(3), testing::Le(6)));
  EXPECT_EQ(disk().list(path("appendonlydir")).size(), 4);  // With the manifest and the lock.
  restart(kLogged);
  expect("GET counter", "'2000'");
}

TEST_F(Stored, WritesDuringARewriteSurviveWhetherOrNotItEnds) {
  for (const bool ends : {false, true}) {
    restart(kLogged);
    run("SELECT 3");
    run("SET k 1");
    host.holds_children = true;
    expect("BGREWRITEAOF", "+Background append only file rewriting started");
    expect("BGSAVE", "-ERR Another child process...");
    run("INCR k");
    host.holds_children = !ends;
    finish_jobs();
    run("INCR k");
    restart(kLogged);
    run("SELECT 3");
    expect("GET k", "'3'");
  }
}

TEST_F(Stored, AWriteInTheTurnThatEndsARewriteSurvivesWhicheverLogDoes) {
  constexpr std::string_view kAlways = "appendonly yes\nappendfsync always";
  Random random(1);
  restart(kAlways);
  for (int round = 1; round <= 8; ++round) {
    host.holds_children = true;
    run("BGREWRITEAOF");
    host.holds_children = false;
    disk().failing_action = "sync directory";
    run("INCR k");
    disk().heal();
    disk().cut_power(random);
    restart(kAlways);
    expect("GET k", fmt::format("'{}'", round));
  }
}

TEST_F(Stored, SavePointsNeedBothTheirTimeAndTheirChanges) {
  restart(kSaved);
  run("SET a 1");
  run_for(61s);
  EXPECT_FALSE(disk().exists(dump()));
  run("FUNCTION LOAD \"#!lua name=l\\nredis.register_function('f', function() return 7 end)\"");
  finish_jobs();
  expect("LASTSAVE", ":1800000061");
  run("MSET b 1 c 1");
  run_for(30s);
  restart(kSaved);
  expect("KEYS *", "*['a']");
  expect("FCALL f 0", ":7");

  run("FLUSHALL");
  finish_jobs();
  restart(kSaved);
  expect("DBSIZE", ":0");
}

TEST_F(Stored, AFailedSaveKeepsTheLastFileAndStopsWritesUntilOneSucceeds) {
  restart(kSaved);
  run("SET k 1");
  run("SAVE");
  const auto before = disk().files();
  disk().failing_action = "write";
  expect("BGSAVE", "+Background saving started");
  finish_jobs();
  EXPECT_EQ(disk().files(), before);
  expect("SET k 2", "-MISCONF...");
  expect("SHUTDOWN", "-ERR Errors trying to SHUTDOWN. Check logs.");
  disk().heal();
  run_for(5s);
  expect("SET k 2", "+OK");
  client().send("SHUTDOWN\r\n");
  EXPECT_TRUE(host.shutdown_requested);
  restart(kSaved);
  expect("GET k", "'2'");
}

TEST_F(Stored, ALongLoadAnswersLoadingAndInfo) {
  restart(kLogged);
  run_request({"SET", "k", std::string(1 << 20, 'v')});
  std::set<std::string> replies;
  host.on_serve_others = [&] {
    replies.insert(render(run("GET k")));
    replies.insert(info("loading"));
  };
  restart(kLogged);
  EXPECT_THAT(replies,
              testing::ElementsAre("-LOADING Redis is loading the dataset in memory", "1"));
  expect("STRLEN k", ":1048576");
}

TEST_F(Stored, RenamedCommandsAreLoggedUnderTheirOwnNames) {
  restart("appendonly yes\nrename-command LPUSH secret");
  run("SECRET l a");
  restart("appendonly yes\nrename-command LPUSH \"\"\nrename-command SELECT \"\"");
  expect("LLEN l", ":1");
}

TEST_F(Stored, FunctionRestoreLoadsAllOrNothing) {
  const auto load = [&](std::string_view library, std::string_view function) {
    run_request(
        {"FUNCTION", "LOAD",
         fmt::format("#!lua name={}\nredis.register_function('{}', function() return 1 end)",
                     library, function)});
  };
  load("a", "f");
  load("b", "g");
  const std::string payload = run("FUNCTION DUMP").text;
  run("FUNCTION FLUSH");
  load("b", "h");
  EXPECT_EQ(run_request({"FUNCTION", "RESTORE", payload}).text, "ERR Library b already exists");
  expect("FCALL f 0", "-ERR Function not found");
  load("c", "i");
  EXPECT_EQ(run_request({"FUNCTION", "RESTORE", payload, "REPLACE"}).text, "OK");
  expect("FCALL h 0", "-ERR Function not found");
  expect("FCALL i 0", ":1");
  EXPECT_EQ(run_request({"FUNCTION", "RESTORE", payload, "FLUSH"}).text, "OK");
  expect("FCALL i 0", "-ERR Function not found");
  expect("FCALL g 0", ":1");
}

// A story of writes, rewrites and saves, in which the disk fails at each of its calls in turn, once
// or for good. Then the power goes.
class DiskFaults : public testing::TestWithParam<uint64_t> {
 protected:
  static constexpr std::string_view kConfig = "appendonly yes\nappendfsync always\nsave 1000 1";

  void tell_story(TestEngine& server) {
    server.restart(kConfig);
    for (const char* interlude : {"BGREWRITEAOF", "BGSAVE", "SAVE", "BGREWRITEAOF", "PING"}) {
      server.host.holds_children = true;
      server.run(interlude);
      for (int step = 0; step < 3; ++step) {
        writers_.push_back(&server.connect());
        writers_.back()->send("INCR counter\r\n");
        server.host.holds_children = false;
        server.advance(1s);
        collect_replies();
      }
    }
  }

  void collect_replies() {
    for (TestClient* writer : writers_) {
      for (const RespValue& reply : writer->receive()) {
        if (!reply.is_error()) acknowledged_ = std::max(acknowledged_, reply.integer());
      }
    }
  }

  std::vector<TestClient*> writers_;
  int64_t acknowledged_ = 0;
};

TEST_P(DiskFaults, LoseNoAcknowledgedWriteAndLeaveFilesThatOpen) {
  Random random(1);
  for (uint64_t spared = 0;; ++spared) {
    SCOPED_TRACE(spared);
    TestEngine server;
    writers_.clear();
    acknowledged_ = 0;
    const uint64_t calls_before = server.host.files.calls();
    server.host.files.fail_calls(spared, GetParam());
    try {
      tell_story(server);
    } catch (const DiskError&) {
      ASSERT_TRUE(writers_.empty()) << "only a start may give up";
    }
    const bool has_failed = server.host.files.calls() - calls_before > spared;

    server.host.files.heal();
    server.host.files.cut_power(random);
    server.restart(kConfig);
    ASSERT_GE(server.run("INCRBY counter 0").integer(), acknowledged_);
    if (has_failed) continue;
    EXPECT_EQ(acknowledged_, 15);
    break;
  }
}

INSTANTIATE_TEST_SUITE_P(Lasting, DiskFaults, testing::Values(1, 1'000'000),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace mayfly::test
