#include <gmock/gmock.h>

#include "commands/replicated.hpp"

namespace mayfly::test {
namespace {

using testing::HasSubstr;

TEST_F(Replicated, AReplicaFollowsRefusesWritesAndPassesTheStreamOn) {
  primary.run("SELECT 4");
  primary.run("SET before 1");
  pass(50ms);
  third.run("REPLICAOF 127.0.0.1 2");
  pass(200ms);
  TestClient& subscriber = third.connect();
  subscriber.run("SUBSCRIBE c");
  primary.run("SET after 2");
  primary.run("PUBLISH c hello");
  pass(50ms);
  third.run("SELECT 4");
  third.expect("MGET before after", "*['1', '2']");
  EXPECT_EQ(subscriber.receive().at(0).elements.at(2).text, "hello");
  EXPECT_EQ(third.info("master_repl_offset"), primary.info("master_repl_offset"));
  replica.expect("SET k v", "-READONLY You can't write against a read only replica.");
  replica.expect("EVAL \"return redis.call('SET', 'k', 'v')\" 0", "-READONLY...");
  replica.expect("ROLE", "*['slave', '127.0.0.1', :1, 'connected', :...");
}

TEST_F(Replicated, ALaggingReplicaHidesDeadKeysAndKeepsThemForAnExtension) {
  primary.run("SET extended v PX 1000");
  primary.run("SET dead v PX 1000");
  primary.run("HSETEX h PX 1000 FIELDS 1 f v");
  pass(50ms);
  replica.wire.is_stalled = true;
  primary.run("PERSIST extended");
  primary.run("HPERSIST h FIELDS 1 f");
  pass(5s);
  replica.expect("MGET extended dead", "*[$nil, $nil]");
  replica.expect("SCAN 0", "*['0', *[]]");
  replica.expect("EXISTS h", ":0");
  replica.expect("EVAL_RO \"return redis.call('HLEN', 'h')\" 0", ":0");
  EXPECT_EQ(replica.held(), 3);
  EXPECT_EQ(replica.statistic("replica_oldest_dead_key_age_ms"), 4050);

  replica.wire.is_stalled = false;
  pass(200ms);
  replica.expect("MGET extended dead", "*['v', $nil]");
  replica.expect("HGET h f", "'v'");
  EXPECT_EQ(replica.held(), 2);
  EXPECT_EQ(replica.statistic("replica_oldest_dead_key_age_ms"), 0);
  EXPECT_EQ(primary.statistic("sync_full"), 1);
}

TEST_F(Replicated, AfterTheGraceAReplicaFreesDeadKeysAndEveryoneSyncsAnew) {
  for (bool Wire::* fault : {&Wire::is_stalled, &Wire::is_cut}) {
    third.run("REPLICAOF 127.0.0.1 2");
    replica.run("CONFIG SET repl-timeout 1000");
    third.run("CONFIG SET repl-timeout 1000");
    primary.run("SET extended v EX 10");
    primary.run("SET dead v EX 10");
    pass(2s);
    const std::string history = replica.info("master_replid");
    const int64_t full_syncs = primary.statistic("sync_full");
    const int64_t freed = replica.statistic("replica_expired_keys");

    replica.wire.*fault = true;
    primary.run("PERSIST extended");
    pass(48s);
    EXPECT_EQ(replica.held(), 2);
    pass(15s);
    EXPECT_EQ(replica.held(), 0);
    EXPECT_EQ(replica.statistic("replica_expired_keys"), freed + 2);
    EXPECT_NE(replica.info("master_replid"), history);
    EXPECT_EQ(replica.info("master_replid2"), std::string(40, '0'));
    EXPECT_EQ(replica.statistic("connected_slaves"), 0);

    replica.wire.*fault = false;
    pass(4s);
    EXPECT_EQ(primary.statistic("sync_full"), full_syncs + 1);
    third.expect("KEYS *", "*['extended']");
    EXPECT_EQ(third.held(), 1);
    EXPECT_EQ(replica.statistic("replica_expires_alone"), 0);
  }
}

TEST_F(Replicated, WithoutADeadKeyOrAGraceAReplicaKeepsItsPlace) {
  primary.run("SET k v EX 10");
  primary.run("HSETEX h EX 10 FIELDS 1 f v");
  primary.run("EXPIRE k 1000");
  primary.run("HEXPIRE h 1000 FIELDS 1 f");
  pass(50ms);
  replica.wire.is_cut = true;
  pass(100s);
  replica.run("CONFIG SET replica-expire-grace 0");
  pass(1000s);
  EXPECT_EQ(replica.held(), 2);
  replica.wire.is_cut = false;
  pass(2s);
  EXPECT_EQ(replica.held(), 0);
  EXPECT_EQ(primary.statistic("sync_full"), 1);
  EXPECT_EQ(primary.statistic("sync_partial_ok"), 1);
}

TEST_F(Replicated, AClockThatIsAheadHidesEarlyButLosesNothing) {
  replica.clock.step_wall(1h);
  primary.run("SET k 1 EX 100");
  pass(70s);
  primary.run("INCR k");
  primary.run("PERSIST k");
  replica.expect("GET k", "$nil");
  pass(50ms);
  replica.expect("GET k", "'2'");
}

TEST_F(Replicated, AClockThatIsBehindStillLosesKeysWithThePrimary) {
  replica.clock.step_wall(-1h);
  primary.run("SET k v PX 100");
  primary.run("HSETEX h PX 100 FIELDS 1 f v");
  pass(200ms);
  EXPECT_EQ(replica.held(), 0);
}

TEST_F(Replicated, APromotedReplicaExpiresAtOnceAndTheOthersGoOnFromWhereTheyAre) {
  third.run("REPLICAOF 127.0.0.1 1");
  pass(200ms);
  primary.run("SET k v PX 500");
  pass(50ms);
  replica.wire.is_cut = third.wire.is_cut = true;
  pass(1s);
  replica.run("REPLICAOF NO ONE");
  replica.run("SET new 1");
  third.wire.is_cut = false;
  third.run("REPLICAOF 127.0.0.1 2");
  pass(200ms);
  EXPECT_EQ(replica.held(), 1);
  EXPECT_EQ(third.held(), 1);
  EXPECT_EQ(replica.statistic("sync_partial_ok"), 1);
  EXPECT_EQ(replica.statistic("sync_full"), 0);
}

TEST_F(Replicated, KeysWrittenToAWritableReplicaExpireThere) {
  replica.run("CONFIG SET replica-read-only no");
  replica.run("SET local v PX 100");
  replica.run("HSETEX fields PX 100 FIELDS 1 f v");
  replica.run("SET shared v PX 100");
  primary.run("SET shared theirs PX 100");
  pass(50ms);
  replica.wire.is_stalled = true;
  primary.run("PERSIST shared");
  pass(500ms);
  EXPECT_EQ(replica.held(), 1);
  replica.wire.is_stalled = false;
  pass(50ms);
  replica.expect("GET shared", "'theirs'");
}

TEST_F(Replicated, LocalDeadlinesOutlastASwapAndThePrimarysLesserWrites) {
  replica.run("CONFIG SET replica-read-only no");
  replica.run("SET counter 1 PX 500");
  replica.run("HSETEX h PX 500 FIELDS 1 local v");
  primary.run("INCR counter");
  primary.run("HSET h theirs v");
  primary.run("SWAPDB 0 1");
  pass(1s);
  replica.run("SELECT 1");
  EXPECT_EQ(replica.held(), 1);
  EXPECT_EQ(replica.statistic("replica_oldest_dead_key_age_ms"), 0);
}

TEST_F(Replicated, TheStreamFollowsASyncThatWasConfirmedBeforeItsChildEnded) {
  primary.host.holds_children = true;
  third.run("REPLICAOF 127.0.0.1 1");
  pass(1500ms);
  primary.client().send("SET k v\r\nSHUTDOWN\r\n");
  pass(50ms);
  EXPECT_FALSE(primary.host.shutdown_requested);
  primary.host.holds_children = false;
  pass(50ms);
  third.expect("GET k", "'v'");
}

TEST_F(Replicated, DemotionEndsWaitsAndTheWritesOfItsOwnTransaction) {
  TestClient& waiter = primary.connect();
  waiter.send("WAIT 2 0\r\n");
  for (const char* command : {"MULTI", "REPLICAOF 127.0.0.1 3", "SET ghost 1"})
    primary.run(command);
  primary.expect("EXEC", "*[+OK, -READONLY...");
  EXPECT_THAT(waiter.receive().at(0).text, HasSubstr("UNBLOCKED"));
}

TEST_F(Replicated, AFullSyncThatFailsLeavesTheOldData) {
  primary.run("SET theirs some-value");
  third.run("SET own 1");
  third.wire.tamper = [](std::string& bytes) {
    if (const size_t at = bytes.find("some-value"); at != std::string::npos) bytes[at] = 'S';
  };
  third.run("REPLICAOF 127.0.0.1 1");
  pass(500ms);
  EXPECT_THAT(third.info("master_link_error"), HasSubstr("checksum"));
  third.expect("KEYS *", "*['own']");
  third.wire = {};
  pass(2s);
  third.expect("KEYS *", "*['theirs']");
}

TEST_F(Replicated, ACommandThatCannotBeAppliedBreaksTheLink) {
  replica.wire.tamper = [](std::string& bytes) {
    if (const size_t at = bytes.find("INCR"); at != std::string::npos) bytes.replace(at, 4, "VADD");
  };
  primary.run("INCR n");
  EXPECT_THAT(replica.info("master_link_status"), "up");
  EXPECT_THAT(replica.info("master_link_error"), HasSubstr("VADD"));
  pass(2s);
  replica.expect("GET n", "'1'");
  EXPECT_EQ(primary.statistic("sync_full"), 2);
}

TEST_F(Replicated, HalfATransactionIsNeitherShownNorCounted) {
  replica.wire.tamper = [](std::string& bytes) {
    bytes = bytes.substr(0, bytes.find("*1\r\n$4\r\nEXEC"));
  };
  primary.connect().send("MULTI\r\nINCR n\r\nINCR n\r\nEXEC\r\n");
  pass(50ms);
  replica.expect("GET n", "$nil");
  replica.wire = {};
  replica.expect("CLIENT KILL TYPE master", ":1");
  pass(2s);
  replica.expect("GET n", "'2'");
  EXPECT_EQ(primary.statistic("sync_full"), 1);
}

TEST_F(Replicated, WaitCountsReplicasAndLogsThatHaveTheWrite) {
  TestClient& writer = primary.connect();
  const auto outcome = [&](std::string_view wait) {
    writer.send(fmt::format("SET k v\r\n{}\r\n", wait));
    pass(1500ms);
    return render(writer.receive().back());
  };
  EXPECT_EQ(outcome("WAIT 1 100"), ":1");
  EXPECT_EQ(outcome("WAITAOF 0 1 1400"), "*[:0, :0]");
  primary.run("CONFIG SET appendonly yes");
  replica.run("CONFIG SET appendonly yes");
  EXPECT_EQ(outcome("WAITAOF 1 1 0"), "*[:1, :1]");
  replica.wire.is_stalled = true;
  EXPECT_EQ(outcome("WAIT 1 100"), ":0");
}

TEST_F(Replicated, SettingsCanRefuseWritesWithoutReplicasAndReadsWithoutAPrimary) {
  primary.run("CONFIG SET min-replicas-to-write 1 min-replicas-max-lag 2");
  replica.run("CONFIG SET replica-serve-stale-data no");
  primary.expect("SET k v", "+OK");
  replica.wire.is_stalled = true;
  pass(4s);
  primary.expect("SET k v", "-NOREPLICAS Not enough good replicas to write.");
  replica.wire.is_cut = true;
  pass(50ms);
  replica.expect("GET k", "-MASTERDOWN...");
  replica.expect("EVAL \"#!lua flags=no-writes,allow-stale\\nreturn 1\" 0", ":1");
}

TEST_F(Replicated, ASlowReplicaIsDroppedAtItsLimit) {
  primary.run("CONFIG SET client-output-buffer-limit 'replica 2mb 0 0'");
  replica.wire.is_stalled = true;
  for (int i = 0; i < 4; ++i) primary.run_request({"SET", "k", std::string(1 << 20, 'v')});
  EXPECT_EQ(primary.statistic("connected_slaves"), 1);
  for (int i = 0; i < 4; ++i) primary.run_request({"SET", "k", std::string(1 << 20, 'v')});
  EXPECT_EQ(primary.statistic("connected_slaves"), 0);
  EXPECT_LT(primary.statistic("repl_backlog_histlen"), 1'200'000);
}

TEST_F(Replicated, FailoverChangesPlacesWithoutLosingAWrite) {
  TestClient& blocked = primary.connect();
  blocked.send("BLPOP l 0\r\n");
  replica.wire.is_stalled = true;
  primary.run("SET k 1");
  primary.expect("FAILOVER", "+OK");
  TestClient& writer = primary.connect();
  writer.send("INCR k\r\n");
  pass(1s);
  EXPECT_EQ(primary.info("master_failover_state"), "waiting-for-sync");
  replica.wire.is_stalled = false;
  pass(2s);
  writer.send("");
  EXPECT_THAT(writer.receive().at(0).text, HasSubstr("READONLY"));
  EXPECT_THAT(blocked.receive().at(0).text, HasSubstr("UNBLOCKED"));
  replica.expect("INCR k", ":2");
  pass(50ms);
  primary.expect("GET k", "'2'");
  EXPECT_EQ(replica.statistic("sync_full"), 0);
}

TEST_F(Replicated, AFailoverThatTimesOutLetsWritesGoOn) {
  replica.wire.is_stalled = true;
  primary.run("SET k 1");
  primary.expect("FAILOVER TIMEOUT 100", "+OK");
  pass(200ms);
  primary.expect("INCR k", ":2");
}

TEST_F(Replicated, AReplicasLogHasWhatItSyncedAndWhatFollowed) {
  primary.run("SET before 1");
  third.restart("appendonly yes");
  third.run("SET own 1");
  third.run("REPLICAOF 127.0.0.1 1");
  pass(200ms);
  primary.run("SET after 1");
  pass(50ms);
  third.restart("appendonly yes");
  third.expect("EXISTS own before after", ":2");
}

// The third has synced and been promoted, and is still writing its new log.
class PromotedEarly : public Replicated {
 protected:
  PromotedEarly() {
    primary.run("SET synced 1");
    third.restart("appendonly yes");
    third.host.holds_children = true;
    third.run("REPLICAOF 127.0.0.1 1");
    pass(200ms);
    third.run("REPLICAOF NO ONE");
  }
};

TEST_F(PromotedEarly, AWriteIsAcknowledgedOnlyOnceTheNewLogHasIt) {
  TestClient& writer = third.connect();
  writer.send("SET own 1\r\n");
  pass(2s);
  EXPECT_THAT(writer.receive(), testing::IsEmpty());
  third.expect("GET synced", "'1'");
  third.host.holds_children = false;
  pass(10ms);
  EXPECT_EQ(writer.receive().size(), 1);
  third.restart("appendonly yes");
  third.expect("EXISTS synced own", ":2");
}

TEST_F(PromotedEarly, ASnapshotTakesThePlaceOfTheLogThatItHasLeftBehind) {
  third.expect("SAVE", "+OK");
  third.restart("appendonly yes");
  third.run("SET own 1");
  third.restart("appendonly yes");
  third.expect("EXISTS synced own", ":2");
}

TEST_F(Replicated, AWriteToAReplicaAlsoWaitsForANewLogThatHasYetToBegin) {
  third.restart("appendonly yes\nreplica-read-only no");
  third.host.holds_children = true;
  third.run("BGSAVE");
  third.run("REPLICAOF 127.0.0.1 1");
  pass(200ms);
  TestClient& writer = third.connect();
  writer.send("SET own 1\r\n");
  EXPECT_THAT(writer.receive(), testing::IsEmpty());
  third.host.holds_children = false;
  pass(100ms);
  EXPECT_EQ(writer.receive().size(), 1);
}

TEST_F(Replicated, APausedReplicaAppliesNothingAndKeepsItsPlace) {
  primary.run("SET k old");
  primary.run("SET dead v PX 500");
  pass(50ms);
  replica.run("CLIENT PAUSE 100000 WRITE");
  primary.run("SET k new");
  pass(99s);
  replica.expect("GET k", "'old'");
  EXPECT_EQ(replica.info("master_link_status"), "up");
  pass(2s);
  replica.expect("GET k", "'new'");
  EXPECT_EQ(replica.held(), 1);
  EXPECT_EQ(primary.statistic("sync_full") + primary.statistic("sync_partial_ok"), 1);
}

TEST_F(Replicated, AReplicaServesItsClientsWithinALongRunOfTheStream) {
  for (int i = 0; i < 100; ++i) primary.run(fmt::format("ZADD z 0 {}", i));
  replica.clock.set_cost_of_reading(100us);
  replica.run("PING");
  EXPECT_THAT(replica.run("ZCARD z").integer(), testing::AllOf(testing::Gt(0), testing::Lt(50)));
  const SteadyTime next_turn = replica.engine().next_alarm().value();
  EXPECT_LE(next_turn, replica.clock.steady());
  pass(200ms);
  replica.expect("ZCARD z", ":100");
}

TEST_F(Replicated, APromotionRightAfterAPauseKeepsWhatThePauseHeldBack) {
  replica.run("CLIENT PAUSE 100000 WRITE");
  replica.wire.bytes_per_turn = 100;
  for (int i = 0; i < 100; ++i) primary.run("INCR n");
  pass(1s);
  replica.client().send("CLIENT UNPAUSE\r\nREPLICAOF NO ONE\r\n");
  pass(100ms);
  EXPECT_EQ(replica.client().receive().size(), 2);
  replica.expect("GET n", "'100'");
  EXPECT_EQ(replica.info("role"), "master");
}

TEST_F(Replicated, APausedReplicaKeepsWhatItHasGatheredWhenTheLinkBreaks) {
  replica.run("CLIENT PAUSE 1000 WRITE");
  primary.run("SET during v");
  pass(100ms);
  replica.wire.is_cut = true;
  pass(2s);
  replica.expect("GET during", "'v'");
  EXPECT_EQ(replica.info("master_link_status"), "down");
}

TEST_F(Replicated, APausedReplicaGathersNoMoreThanAClientMaySend) {
  replica.run("CONFIG SET client-query-buffer-limit 1mb");
  replica.run("CLIENT PAUSE 2000 WRITE");
  replica.wire.bytes_per_turn = 100'000;
  for (int i = 0; i < 30; ++i) primary.run_request({"APPEND", "k", std::string(100'000, 'v')});
  pass(1s);
  const int64_t gathered =
      replica.statistic("slave_read_repl_offset") - replica.statistic("slave_repl_offset");
  EXPECT_TRUE(gathered >= 1 << 20 && gathered < 1'200'000) << gathered;
  pass(3s);
  replica.expect("STRLEN k", ":3000000");
}

TEST_F(Replicated, CompactionReachesTheIndexesOfMembersAndOfLocalKeys) {
  const auto name = [](int number) { return fmt::format("{:0100}", number); };
  constexpr int kKeys = 20'000;
  replica.run("CONFIG SET replica-read-only no");
  for (int i = 0; i < kKeys; ++i) {
    replica.run(fmt::format("HSETEX {} PX {} FIELDS 1 f v", name(i), i % 10 == 0 ? 100'000 : 1000));
  }
  const int64_t peak = replica.statistic("slabs_resident_bytes");
  pass(10s);
  EXPECT_EQ(replica.held(), kKeys / 10);
  EXPECT_LT(replica.statistic("slabs_resident_bytes"), peak / 5);

  const int64_t passes = replica.statistic("compaction_passes");
  pass(10s);
  EXPECT_EQ(replica.statistic("compaction_passes"), passes);
  pass(100s);
  EXPECT_EQ(replica.held(), 0);
}

// The replica has received a run of the stream, and has applied only its start.
class Behind : public Replicated {
 protected:
  Behind() {
    for (int i = 0; i < 100; ++i) primary.run(fmt::format("ZADD z 0 {}", i));
    replica.clock.set_cost_of_reading(100us);
    replica.run("PING");
    EXPECT_LT(replica.run("ZCARD z").integer(), 50);
  }
};

TEST_F(Behind, APromotionKeepsWhatWasReceived) {
  replica.client().send("REPLICAOF NO ONE\r\n");
  EXPECT_TRUE(replica.client().state().is_delayed);  // So it runs even if its client hangs up.
  pass(200ms);
  replica.client().send("ZCARD z\r\n");
  EXPECT_EQ(replica.client().receive().at(1).integer(), 100);
  EXPECT_EQ(replica.info("role"), "master");
}

TEST_F(Behind, APromotionKeepsWhatArrivedBeforeIt) {
  primary.run("SET last v");
  replica.client().send("REPLICAOF NO ONE\r\n");
  for (int turn = 0; turn < 100; ++turn) replica.client().send("");
  EXPECT_EQ(replica.client().receive().size(), 1);
  replica.expect("GET last", "'v'");
}

TEST_F(Behind, APromotionInATransactionWaitsToo) {
  replica.client().send("MULTI\r\nREPLICAOF NO ONE\r\nZCARD z\r\nEXEC\r\n");
  pass(200ms);
  EXPECT_EQ(replica.client().receive().at(3).elements.at(1).integer(), 100);
}

TEST_F(Behind, ABusyPrimaryCannotPutAPromotionOff) {
  replica.client().send("REPLICAOF NO ONE\r\n");
  for (int turn = 0; turn < 30; ++turn) {
    for (int i = 0; i < 500; ++i) primary.run("INCR n");
    replica.clock.advance(10ms);
    replica.client().send("");  // One turn.
  }
  EXPECT_EQ(replica.client().receive().size(), 1);
}

TEST_F(Behind, ABrokenLinkKeepsWhatWasReceived) {
  replica.wire.is_cut = true;
  pass(200ms);
  replica.expect("ZCARD z", ":100");
  EXPECT_EQ(replica.info("master_link_status"), "down");
}

TEST_F(Replicated, AShutdownWaitsForReplicasToCatchUp) {
  replica.wire.is_stalled = true;
  primary.client().send("SET k v\r\nSHUTDOWN\r\n");
  pass(1s);
  EXPECT_FALSE(primary.host.shutdown_requested);
  replica.wire.is_stalled = false;
  pass(50ms);
  EXPECT_TRUE(primary.host.shutdown_requested);
  replica.expect("GET k", "'v'");
}

}  // namespace
}  // namespace mayfly::test
