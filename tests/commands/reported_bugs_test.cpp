// Mistakes that Redis-compatible servers have shipped. Every reply here is Redis's.
#include "commands/test_engine.hpp"

namespace mayfly::test {
namespace {

using ReportedBugs = EngineTest;

TEST_F(ReportedBugs, TtlRoundsToTheNearestSecond) {
  run("SET k v EX 30");
  advance(500ms);
  expect("TTL k", ":30");
  advance(1ms);
  expect("TTL k", ":29");
  advance(29s);
  expect("TTL k", ":0");
  expect("PTTL k", ":499");
}

TEST_F(ReportedBugs, RestoreTakesAnAbsoluteZeroForNoDeadline) {
  const std::string payload = R"( "\x00\x03v29\t\x00F(\x1d\x0c ]\x0eL")";
  expect("RESTORE k 0" + payload + " ABSTTL", "+OK");
  expect("GET k", "'v29'");
  expect("TTL k", ":-1");
  expect("RESTORE k 100000" + payload, "-BUSYKEY...");
  expect("RESTORE k 100000" + payload + " REPLACE", "+OK");
  expect("TTL k", ":100");
}

TEST_F(ReportedBugs, ADeadlineThatOverflowsIsRefusedAndChangesNothing) {
  run("SET k before");
  expect("EXPIRE k 18446744073709552", "-ERR invalid expire time in 'expire' command");
  expect("EXPIRE k 9223372036854775", "-ERR invalid expire time in 'expire' command");
  expect("PEXPIRE k 9223372036854775807", "-ERR invalid expire time in 'pexpire' command");
  expect("EXPIREAT k 9223372036854776", "-ERR invalid expire time in 'expireat' command");
  expect("SET k after EX 9223372036854776", "-ERR invalid expire time in 'set' command");
  expect("SETEX k 9223372036854776 after", "-ERR invalid expire time in 'setex' command");
  expect("GETEX k EX 9223372036854776", "-ERR invalid expire time in 'getex' command");
  expect("GET k", "'before'");
  expect("TTL k", ":-1");
}

TEST_F(ReportedBugs, DistantDeadlinesKeepEveryMillisecond) {
  run("SET k v EX 300000000");
  expect("PTTL k", ":300000000000");
  run("SETEX k 6000000000 v");
  expect("PTTL k", ":6000000000000");
  run("PEXPIREAT k 40000000000321");
  expect("PEXPIRETIME k", ":40000000000321");
  expect("EXPIRETIME k", ":40000000000");
  run("PEXPIREAT k 9223372036854775807");
  expect("PEXPIRETIME k", ":9223372036854775807");
}

TEST_F(ReportedBugs, APastDeadlineDeletesOnlyIfItsConditionHolds) {
  run("SET mortal v EX 60");
  run("SET immortal v");
  expect("EXPIRE mortal -5 NX", ":0");
  expect("EXPIRE mortal -5 GT", ":0");
  expect("EXPIRE immortal -5 XX", ":0");
  expect("TTL mortal", ":60");
  expect("EXISTS immortal", ":1");
  expect("EXPIRE immortal -5 LT", ":1");
  expect("EXISTS immortal", ":0");
}

TEST_F(ReportedBugs, ANewDeadlineDoesNotReviveADeadKey) {
  run("MSETEX 2 a v b v PX 5");
  advance(6ms);
  expect("EXPIRE a 60", ":0");
  expect("GETEX b EX 60", "$nil");
  expect("EXISTS a b", ":0");
}

TEST_F(ReportedBugs, DeletingADeadKeyDoesNotCount) {
  run("MSETEX 2 a v b v PX 5");
  run("SET c v");
  advance(6ms);
  expect("DEL a c", ":1");
  expect("UNLINK b", ":0");
}

TEST_F(ReportedBugs, AnUpdateInheritsNothingFromADeadKey) {
  run("MSETEX 2 count 7 text stale PX 5");
  advance(6ms);
  expect("INCRBY count 0", ":0");
  expect("APPEND text new", ":3");
  expect("MGET count text", "*['0', 'new']");
  expect("TTL count", ":-1");
  expect("TTL text", ":-1");
}

TEST_F(ReportedBugs, ListingsLeaveOutDeadKeysAndFreeThem) {
  run("SET stays v");
  run("SET first v PX 5");
  run("SET second v PX 15");
  advance(6ms);
  expect("SCAN 0 COUNT 100 MATCH f*", "*['0', *[]]");
  advance(10ms);
  expect("KEYS *", "*['stays']");
  expect("DBSIZE", ":1");
}

TEST_F(ReportedBugs, ReplacingAValueDropsItsDeadline) {
  for (const std::string& value : {std::string("v"), std::string(90, 'v')}) {
    for (const std::string command : {"SET k ", "GETSET k ", "MSET k "}) {
      SCOPED_TRACE(command + value);
      run("SETEX k 60 " + value);
      run("SET k " + value + " KEEPTTL");
      expect("TTL k", ":60");
      run(command + value);
      expect("TTL k", ":-1");
    }
  }
}

TEST_F(ReportedBugs, EditingAValueKeepsItsDeadline) {
  run("SET k 1 EX 60");
  for (const char* edit : {"INCR k", "INCRBYFLOAT k 0.5", "SETRANGE k 600 x", "APPEND k y"}) {
    EXPECT_FALSE(run(edit).is_error()) << edit;
    expect("TTL k", ":60");
  }
}

TEST_F(ReportedBugs, ADeadlineMovesWithItsKeyAndLeavesTheOldNameAlone) {
  run("SET a v PX 50");
  expect("RENAME a b", "+OK");
  expect("RENAMENX b c", ":1");
  expect("PTTL c", ":50");
  run("MSET a new b new");
  run_for(200ms);
  expect("MGET a b c", "*['new', 'new', $nil]");
}

TEST_F(ReportedBugs, RenamingAKeyToItselfKeepsIt) {
  expect("RENAME k k", "-ERR no such key");
  run("SET k v EX 60");
  expect("RENAME k k", "+OK");
  expect("RENAMENX k k", ":0");
  expect("GET k", "'v'");
  expect("TTL k", ":60");
}

TEST_F(ReportedBugs, CountersDoNotWrap) {
  expect("DECRBY k -9223372036854775808", "-ERR decrement would overflow");
  expect("INCRBY k 9223372036854775807", ":9223372036854775807");
  expect("INCR k", "-ERR increment or decrement would overflow");
  expect("GET k", "'9223372036854775807'");
}

TEST_F(ReportedBugs, GetrangeClampsIndexesBeforeTheStart) {
  run("SET k mayfly");
  expect("GETRANGE k 0 -20", "'m'");
  expect("GETRANGE k 1 -20", "''");
  expect("GETRANGE k -20 -19", "'m'");
  expect("GETRANGE k -19 -20", "''");
  expect("GETRANGE k -3 50", "'fly'");
  expect("GETRANGE missing 0 -1", "''");
}

TEST_F(ReportedBugs, KeysFollowsRedisGlobsAndNotTheShells) {
  run("MSET xm 1 y! 1 z* 1 zz 1 XM 1");
  expect("KEYS x[^m]", "*[]");
  expect("KEYS x[!m]", "*['xm']");
  expect("KEYS y[!m]", "*['y!']");
  expect("KEYS z\\*", "*['z*']");
  expect("KEYS x[n-l]", "*['xm']");
  expect("KEYS X?", "*['XM']");
}

TEST_F(ReportedBugs, StoringAResultDropsTheDeadline) {
  run("SADD s a");
  run("ZADD z 1 a");
  for (const char* store :
       {"SUNIONSTORE d s", "SINTERSTORE d s", "SDIFFSTORE d s", "ZUNIONSTORE d 1 z",
        "ZINTERSTORE d 1 z", "ZRANGESTORE d z 0 -1", "SORT s ALPHA STORE d", "BITOP NOT d d"}) {
    run("SET d v EX 60");
    expect(store, ":1");
    expect("TTL d", ":-1");
  }
}

TEST_F(ReportedBugs, RotatingAListOfOneKeepsItsDeadline) {
  run("RPUSH l only");
  run("EXPIRE l 60");
  expect("RPOPLPUSH l l", "'only'");
  expect("LMOVE l l LEFT RIGHT", "'only'");
  expect("TTL l", ":60");
}

TEST_F(ReportedBugs, OnlyReplacingAFieldDropsItsDeadline) {
  run("HSETEX h EX 60 FIELDS 1 f 7");
  run("HINCRBY h f 1");
  run("HINCRBYFLOAT h f 0.25");
  run("HSETNX h f 0");
  expect("HTTL h FIELDS 1 f", "*[:60]");
  run("HSET h f 0");
  expect("HTTL h FIELDS 2 f other", "*[:-1, :-2]");
}

TEST_F(ReportedBugs, AHashThatLostItsLastFieldLeavesNoDeadlineBehind) {
  run("HSETEX h PX 5 FIELDS 1 f v");
  run("EXPIRE h 60");
  advance(6ms);
  expect("HSET h g v", ":1");
  expect("TTL h", ":-1");
}

TEST_F(ReportedBugs, PoppingNoItemsGivesAnEmptyArrayFromAList) {
  run("RPUSH l a");
  run("SET s v");
  expect("LPOP l 0", "*[]");
  expect("RPOP missing 0", "*nil");
  expect("LPOP s 0", "-WRONGTYPE...");
}

}  // namespace
}  // namespace mayfly::test
