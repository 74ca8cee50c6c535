#include "bench/commands/subjects.hpp"

#include <array>

#include <fmt/format.h>

namespace mayfly::bench {
namespace {

using enum Reach;
using Trials = std::vector<Trial>;

// The medium collections are among the largest that the peers keep packed.
constexpr std::array<Shape, 3> kCollections{
    {{"small", 20'000, 8}, {"medium", 2'000, 100}, {"large", 60, 5'000}}};
constexpr std::array<Shape, 3> kStrings{
    {{"32-byte", 50'000}, {"1 KB", 20'000, 8, 1 << 10, true}, {"64 KB", 500, 400, 1 << 16, true}}};
constexpr std::array<Shape, 1> kAnySize{kStrings.front()};

Trials operator+(Trials first, const Trials& second) {
  first.append_range(second);
  return first;
}

// The commands on keys whose cost depends on the value.
Trials on_whole_values() {
  return {{"COPY {key} {new-key}", Key},
          {"DEL {key}", Key},
          {"DUMP {key}", Key},
          {"MEMORY USAGE {key}"},
          {"RENAME {key} {new-key}", Key},
          {"RESTORE {new-key} 0 {payload}", Key},
          {"UNLINK {key}", Key}};
}

Subject keys() {
  return {"keys",
          kAnySize,
          "SET model {string} EX 3600",
          {},
          {{"DBSIZE"},
           {"EXISTS {key}"},
           {"EXPIRE {key} 7200"},
           {"EXPIREAT {key} 4102444800"},
           {"EXPIRETIME {key}"},
           {"EXPIRY FORECAST", Database, kMayBeZero},
           {"EXPIRY NEXT", Database},
           {"FLUSHALL", Database},
           {"FLUSHDB", Database},
           {"KEYS key:*7", Database},
           {"MIGRATE 127.0.0.1 {sink} {key} 0 5000 REPLACE", Key},
           {"MOVE {key} 1", Key},
           {"OBJECT ENCODING {key}"},
           {"OBJECT IDLETIME {key}", Item, kMayBeZero},
           {"OBJECT REFCOUNT {key}"},
           {"PERSIST {key}", Key},
           {"PEXPIRE {key} 7200000"},
           {"PEXPIREAT {key} 4102444800000"},
           {"PEXPIRETIME {key}"},
           {"PTTL {key}"},
           {"RANDOMKEY"},
           {"RENAMENX {key} {new-key}", Key},
           {"RESTORE-ASKING {new-key} 0 {payload}", Key},
           {"SCAN {number}"},
           {"SWAPDB 0 1"},
           {"TOUCH {key}"},
           {"TTL {key}"},
           {"TYPE {key}"}}};
}

Subject counted_keys() {
  return {"keys under LFU",
          kAnySize,
          "SET model {string}",
          {"CONFIG SET maxmemory-policy allkeys-lfu"},
          {{"OBJECT FREQ {key}", Item, kMayBeZero}}};
}

Subject strings() {
  return {"strings",
          kStrings,
          "SET model {string} EX 3600",
          {"SET word abcdefgh"},
          on_whole_values() + Trials{{"APPEND {key} 12345678"},
                                     {"DELEX {key} IFNE word", Key},
                                     {"DIGEST {key}"},
                                     {"GET {key}"},
                                     {"GETDEL {key}", Key},
                                     {"GETEX {key} EX 7200"},
                                     {"GETRANGE {key} 4 19"},
                                     {"GETSET {key} {string}"},
                                     {"LCS {key} word", Key},
                                     {"MGET {key} {any-key}"},
                                     {"MSET {key} {string} {any-key} {string}"},
                                     {"MSETEX 2 {key} {string} {any-key} {string} EX 7200"},
                                     {"MSETNX a{new-key} {string} b{new-key} {string}", Key},
                                     {"PSETEX {key} 7200000 {string}"},
                                     {"SET {key} {string}"},
                                     {"SETEX {key} 7200 {string}"},
                                     {"SETNX {new-key} {string}", Key},
                                     {"SETRANGE {key} 4 word"},
                                     {"STRLEN {key}"},
                                     {"SUBSTR {key} 4 19"}}};
}

Subject counters() {
  return {"counters",
          kAnySize,
          "SET model 1000000 EX 3600",
          {},
          {{"DECR {key}"},
           {"DECRBY {key} 7"},
           {"INCR {key}"},
           {"INCRBY {key} 7"},
           {"INCRBYFLOAT {key} 0.25"},
           {"INCREX {key} EX 7200"}}};
}

Subject bitmaps() {
  return {"bitmaps",
          kStrings,
          "SETBIT model {last-bit} 1",
          {},
          {{"BITCOUNT {key}"},
           {"BITFIELD {key} INCRBY u16 16 1"},
           {"BITFIELD_RO {key} GET u16 16", Item, kMayBeZero},
           {"BITOP AND result {key} other"},
           {"BITPOS {key} 1"},
           {"GETBIT {key} {last-bit}"},
           {"SETBIT {key} 77 1", Item, kMayBeZero}}};
}

Subject hashes() {
  return {"hashes",
          kCollections,
          "HSET model {member} 1000",
          {},
          on_whole_values() + Trials{{"HDEL {key} {member}"},
                                     {"HEXISTS {key} {member}"},
                                     {"HGET {key} {member}"},
                                     {"HGETALL {key}", Key},
                                     {"HGETDEL {key} FIELDS 1 {member}"},
                                     {"HGETEX {key} EX 7200 FIELDS 1 {member}"},
                                     {"HINCRBY {key} {member} 7"},
                                     {"HINCRBYFLOAT {key} {member} 0.25"},
                                     {"HKEYS {key}", Key},
                                     {"HLEN {key}"},
                                     {"HMGET {key} {member} member:0000000001"},
                                     {"HMSET {key} {member} {value} name alice"},
                                     {"HRANDFIELD {key}"},
                                     {"HRANDFIELD {key} 4 WITHVALUES"},
                                     {"HSCAN {key} 0"},
                                     {"HSET {key} {member} {value}", Item, kMayBeZero},
                                     {"HSETEX {key} EX 7200 FIELDS 1 {member} {value}"},
                                     {"HSETNX {key} new:{member} {value}"},
                                     {"HSTRLEN {key} {member}"},
                                     {"HVALS {key}", Key}}};
}

// The nine commands on the deadlines of members, which start with `letter`.
Trials on_deadlines(char letter, std::string_view noun) {
  Trials trials;
  for (const char* request :
       {"EXPIRE {key} 7200", "EXPIREAT {key} 4102444800", "EXPIRETIME {key}", "PERSIST {key}",
        "PEXPIRE {key} 7200000", "PEXPIREAT {key} 4102444800000", "PEXPIRETIME {key}", "PTTL {key}",
        "TTL {key}"}) {
    trials.push_back(
        {fmt::format("{}{} {} 1 {{member}}", letter, request, noun), Item, {.integer = "-2"}});
  }
  return trials;
}

Subject hashes_with_deadlines() {
  return {"hashes with TTLs",
          kCollections,
          "HSETEX model EX 3600 FIELDS 1 {member} 1000",
          {},
          on_deadlines('H', "FIELDS") +
              Trials{{"HGET {key} {member}"}, {"HGETALL {key}", Key}, {"HLEN {key}"}}};
}

Subject lists() {
  return {"lists",
          kCollections,
          "RPUSH model {member}",
          {},
          on_whole_values() + Trials{{"BLMOVE {key} {key} LEFT RIGHT 1"},
                                     {"BLMPOP 1 1 {key} LEFT"},
                                     {"BLPOP {key} 1"},
                                     {"BRPOP {key} 1"},
                                     {"BRPOPLPUSH {key} other 1"},
                                     {"LINDEX {key} {middle}"},
                                     {"LINSERT {key} BEFORE {member} {value}"},
                                     {"LLEN {key}"},
                                     {"LMOVE {key} other LEFT RIGHT"},
                                     {"LMPOP 1 {key} RIGHT"},
                                     {"LPOP {key}"},
                                     {"LPOS {key} {member}", Item, kMayBeZero},
                                     {"LPUSH {key} {value}"},
                                     {"LPUSHX {key} {value}"},
                                     {"LRANGE {key} 0 -1", Key},
                                     {"LRANGE {key} -5 -1"},
                                     {"LREM {key} 1 {member}"},
                                     {"LSET {key} {middle} {value}"},
                                     {"LTRIM {key} 1 -1"},
                                     {"RPOP {key}"},
                                     {"RPOPLPUSH {key} {key}"},
                                     {"RPUSH {key} {value}"},
                                     {"RPUSHX {key} {value}"},
                                     {"SORT {key} ALPHA DESC", Key},
                                     {"SORT_RO {key} ALPHA LIMIT 0 5", Key}}};
}

// `member` and `stranger` are templates of what is in each set, and of what is not.
Trials on_sets(const std::string& member, const std::string& stranger) {
  return on_whole_values() +
         Trials{{"SADD {key} " + stranger},
                {"SCARD {key}"},
                {"SDIFF {key} other", Key},
                {"SDIFFSTORE result {key} other", Key},
                {"SINTER {key} other", Key},
                {"SINTERCARD 2 {key} other", Key},
                {"SINTERSTORE result {key} other", Key},
                {"SISMEMBER {key} " + member},
                {"SMEMBERS {key}", Key},
                {"SMISMEMBER {key} " + member + " " + stranger, Item, kMayBeZero},
                {"SMOVE {key} other " + member},
                {"SPOP {key}"},
                {"SRANDMEMBER {key}"},
                {"SRANDMEMBER {key} 4"},
                {"SREM {key} " + member},
                {"SSCAN {key} 0"},
                {"SUNION {key} other", Key},
                {"SUNIONSTORE result {key} other", Key}};
}

Subject sets() {
  return {"sets",
          kCollections,
          "SADD model {member}",
          {},
          on_sets("{member}", "new:{member}") + on_deadlines('S', "MEMBERS")};
}

// The peers have an encoding for these.
Subject integer_sets() {
  return {"sets of integers",
          kCollections,
          "SADD model 1{index}",
          {},
          on_sets("1{index}", "2{index}") + Trials{{"SORT {key} DESC", Key}}};
}

// Scores and names are in the same order, so that ranges by name make sense too.
Subject sorted_sets() {
  return {"sorted sets",
          kCollections,
          "ZADD model {index} {member}",
          {},
          on_whole_values() + on_deadlines('Z', "MEMBERS") +
              Trials{{"BZMPOP 1 1 {key} MIN"},
                     {"BZPOPMAX {key} 1"},
                     {"BZPOPMIN {key} 1"},
                     {"ZADD {key} {number} new:{member}"},
                     {"ZCARD {key}"},
                     {"ZCOUNT {key} {index} +inf"},
                     {"ZDIFF 2 {key} other", Key},
                     {"ZDIFFSTORE result 2 {key} other", Key},
                     {"ZINCRBY {key} 2.5 {member}"},
                     {"ZINTER 2 {key} other WITHSCORES", Key},
                     {"ZINTERCARD 2 {key} other", Key},
                     {"ZINTERSTORE result 2 {key} other", Key},
                     {"ZLEXCOUNT {key} [{member} +"},
                     {"ZMPOP 1 {key} MAX"},
                     {"ZMSCORE {key} {member} member:0000000001"},
                     {"ZPOPMAX {key}"},
                     {"ZPOPMIN {key}"},
                     {"ZRANDMEMBER {key}"},
                     {"ZRANDMEMBER {key} 4 WITHSCORES"},
                     {"ZRANGE {key} 0 -1 WITHSCORES", Key},
                     {"ZRANGEBYLEX {key} [{member} + LIMIT 0 5"},
                     {"ZRANGEBYSCORE {key} {index} +inf LIMIT 0 5"},
                     {"ZRANGESTORE result {key} 0 {middle}", Key},
                     {"ZRANK {key} {member}", Item, kMayBeZero},
                     {"ZREM {key} {member}"},
                     {"ZREMRANGEBYLEX {key} [{member} [{member}"},
                     {"ZREMRANGEBYRANK {key} 0 {middle}", Key},
                     {"ZREMRANGEBYSCORE {key} {index} {index}"},
                     {"ZREVRANGE {key} 0 4"},
                     {"ZREVRANGEBYLEX {key} [{member} - LIMIT 0 5"},
                     {"ZREVRANGEBYSCORE {key} {index} -inf LIMIT 0 5"},
                     {"ZREVRANK {key} {member}", Item, kMayBeZero},
                     {"ZSCAN {key} 0"},
                     {"ZSCORE {key} {member}"},
                     {"ZUNION 2 {key} other", Key},
                     {"ZUNIONSTORE result 2 {key} other", Key}}};
}

// The group "busy" has every entry pending, and "idle" has read none.
Subject streams() {
  constexpr Misses kNoEntry{.integer = "-1"};
  constexpr Misses kAnyReply{.nulls_expected = true};
  return {"streams",
          kCollections,
          "XADD model 1{index}-1 field {value}",
          {"XGROUP CREATE model idle 0", "XGROUP CREATE model busy 0",
           "XREADGROUP GROUP busy alice STREAMS model >"},
          on_whole_values() + Trials{{"XACK {key} busy 1{index}-1"},
                                     {"XACKDEL {key} busy IDS 1 1{index}-1", Item, kNoEntry},
                                     {"XADD {key} * field {value}"},
                                     {"XAUTOCLAIM {key} busy bob 0 1{index}-1 COUNT 4"},
                                     {"XCLAIM {key} busy bob 0 1{index}-1"},
                                     {"XDEL {key} 1{index}-1"},
                                     {"XDELEX {key} DELREF IDS 1 1{index}-1", Item, kNoEntry},
                                     {"XGROUP CREATE {key} {member} $"},
                                     {"XGROUP CREATECONSUMER {key} busy {member}"},
                                     {"XGROUP DELCONSUMER {key} busy alice", Key},
                                     {"XGROUP DESTROY {key} busy", Key},
                                     {"XGROUP SETID {key} idle 1{index}-1"},
                                     {"XINFO CONSUMERS {key} busy", Item, kAnyReply},
                                     {"XINFO GROUPS {key}", Item, kAnyReply},
                                     {"XINFO STREAM {key}", Item, kAnyReply},
                                     {"XLEN {key}"},
                                     {"XNACK {key} busy FAIL IDS 1 1{index}-1"},
                                     {"XPENDING {key} busy"},
                                     {"XPENDING {key} busy 1{index}-1 + 5", Item, kMayBeZero},
                                     {"XRANGE {key} - +", Key},
                                     {"XREAD COUNT 5 STREAMS {key} 1{index}-0"},
                                     {"XREADGROUP GROUP idle bob COUNT 1 STREAMS {key} >"},
                                     {"XREVRANGE {key} + - COUNT 5"},
                                     {"XSETID {key} 20000000000-0"},
                                     {"XTRIM {key} MAXLEN {middle}", Key}}};
}

// The large ones are dense.
Subject hyperloglogs() {
  return {"HyperLogLogs",
          kCollections,
          "PFADD model {member}",
          {},
          {{"PFADD {key} {number}", Item, kMayBeZero},
           {"PFCOUNT {key}"},
           {"PFCOUNT {key} other", Key},
           {"PFMERGE {key} other", Key}}};
}

// The points fill a square of a tenth of a degree, of which each search covers about a hundredth.
Subject places() {
  return {"places",
          kCollections,
          "GEOADD model 13.{number} 52.{number} {member}",
          {},
          {{"GEOADD {key} 13.{number} 52.{number} new:{member}"},
           {"GEODIST {key} {member} member:0000000001"},
           {"GEOHASH {key} {member}"},
           {"GEOPOS {key} {member}"},
           {"GEORADIUS {key} 13.{number} 52.{number} 500 m"},
           {"GEORADIUS_RO {key} 13.{number} 52.{number} 500 m WITHDIST ASC"},
           {"GEORADIUSBYMEMBER {key} {member} 500 m"},
           {"GEORADIUSBYMEMBER_RO {key} {member} 500 m WITHCOORD COUNT 5"},
           {"GEOSEARCH {key} FROMMEMBER {member} BYBOX 900 900 m ASC"},
           {"GEOSEARCHSTORE result {key} FROMMEMBER {member} BYRADIUS 500 m"}},
          Order::Shuffled};
}

}  // namespace

std::vector<Subject> subjects() {
  return {keys(),
          counted_keys(),
          strings(),
          counters(),
          bitmaps(),
          hashes(),
          hashes_with_deadlines(),
          lists(),
          sets(),
          integer_sets(),
          sorted_sets(),
          streams(),
          hyperloglogs(),
          places()};
}

}  // namespace mayfly::bench
