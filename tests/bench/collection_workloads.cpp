#include <fmt/format.h>

#include "bench/workloads.hpp"

namespace mayfly::bench {
namespace {

constexpr uint64_t kAllItems = 500'000;
constexpr Population kManyCollections{.keys = kAllItems};
constexpr Population kManyMembers{.members = kAllItems};

// The rows that have a target of their own, and the rest.
Workload named(std::string name, std::vector<std::string> requests, Misses misses = {}) {
  return {std::move(name), {std::move(requests), kMedium, misses}, times_better(2)};
}
Workload other(std::string name, std::vector<std::string> requests, Misses misses = {}) {
  return {std::move(name), {std::move(requests), kMedium, misses}, times_better(1.5)};
}

Dataset small_hashes() {
  return {{kFiveFields},
          kManyCollections,
          {
              named("small hashes: HGET and HSET", {"HGET {key} city", "HSET {key} plan gold"}),
              named("small hashes: HGETALL", {"HGETALL {key}"}),
              other("small hashes: HINCRBY", {"HINCRBY {key} hits 1"}),
              other("small hashes: HSETEX", {"HSETEX {key} EX 3600 FIELDS 1 plan gold"}),
          }};
}

Dataset large_hash() {
  return {
      {"HSET hash {member} {value}"},
      kManyMembers,
      {
          other("large hash: HGET and HSET", {"HGET hash {member}", "HSET hash {member} {value}"}),
          other("large hash: HSCAN", {"HSCAN hash {number}"}),
          other("large hash: HRANDFIELD", {"HRANDFIELD hash"}),
          named("large hash: HEXPIRE", {"HEXPIRE hash 3600 FIELDS 1 {member}"}),
      }};
}

Dataset large_set() {
  return {
      {"SADD set {member}"},
      kManyMembers,
      {
          named("large set: SISMEMBER and SADD", {"SISMEMBER set {member}", "SADD set {member}"}),
          other("large set: SREM and SADD", {"SREM set {member}", "SADD set {member}"}),
      }};
}

Dataset small_sets() {
  return {{"SADD {key} {member}"},
          {.keys = kAllItems / 20, .members = 20},
          {
              other("small sets: SISMEMBER", {"SISMEMBER {key} {member}"}),
              other("small sets: SMEMBERS", {"SMEMBERS {key}"}),
              other("small sets: SINTER", {"SINTER {any-key} {any-key}"}),
              other("small sets: SUNIONSTORE", {"SUNIONSTORE result {any-key} {any-key}"}),
          }};
}

Dataset large_sorted_set() {
  return {{"ZADD zset {number} {member}"},
          kManyMembers,
          {
              named("large sorted set: ZADD that moves", {"ZADD zset {number} {member}"}),
              other("large sorted set: ZSCORE", {"ZSCORE zset {member}"}),
              other("large sorted set: ZRANK", {"ZRANK zset {member}"}),
              other("large sorted set: ZRANGE of 10",
                    {"ZRANGE zset {number} 0 BYSCORE REV LIMIT 0 10"}),
          }};
}

Dataset small_sorted_sets() {
  return {{"ZADD {key} {number} {member}"},
          {.keys = kAllItems / 20, .members = 20},
          {
              other("small sorted sets: ZADD and ZCOUNT",
                    {"ZADD {key} {number} {member}", "ZCOUNT {key} {number} +inf"}),
              other("small sorted sets: ZRANGE WITHSCORES", {"ZRANGE {key} 0 -1 WITHSCORES"}),
              other("small sorted sets: ZUNION", {"ZUNION 2 {any-key} {any-key}"}),
          }};
}

Dataset small_lists() {
  return {{"RPUSH {key} {value} {value}"},
          kManyCollections,
          {
              named("small lists: LPUSH and RPOP", {"LPUSH {key} {value}", "RPOP {key}"}),
              other("small lists: LRANGE", {"LRANGE {key} 0 -1"}),
              other("small lists: SORT", {"SORT {key} ALPHA"}),
          }};
}

Dataset large_list() {
  return {{"RPUSH list {member}"},
          {.members = kAllItems / 2},
          {
              named("large list: LPUSH and RPOP", {"LPUSH list {value}", "RPOP list"}),
              other("large list: LRANGE of 100", {"LRANGE list 1000 1099"}),
              other("large list: BLMOVE", {"BLMOVE list list LEFT RIGHT 1"}),
          }};
}

Dataset stream() {
  const std::string add = fmt::format("XADD stream MAXLEN ~ {} * field {{value}}", kAllItems);
  return {{add},
          {.members = kAllItems / 2},
          {
              named("stream: XADD MAXLEN ~", {add}),
              other("stream: XRANGE of 10", {"XRANGE stream - + COUNT 10"}),
          }};
}

Dataset bitmaps_and_counts() {
  return {{"SETBIT b{key} 4000 1", "PFADD p{key} {member}"},
          {.keys = kAllItems / 50, .members = 50},
          {
              other("bitmaps: SETBIT and GETBIT", {"SETBIT b{key} 1234 1", "GETBIT b{key} 77"}),
              other("bitmaps: BITCOUNT", {"BITCOUNT b{key}"}),
              other("bitmaps: BITFIELD", {"BITFIELD b{key} INCRBY u8 16 1"}),
              other("HyperLogLog: PFADD and PFCOUNT", {"PFADD p{key} {member}", "PFCOUNT p{key}"}),
          }};
}

// Each draw of {number} starts with a 1, so the points fill a square of a tenth of a degree.
Dataset places() {
  const std::string add = "GEOADD places 13.{number} 52.{number} {member}";
  return {{add},
          kManyMembers,
          {
              other("GEO: GEOADD", {add}),
              other("GEO: GEOSEARCH",
                    {"GEOSEARCH places FROMLONLAT 13.{number} 52.{number} BYRADIUS 20 m ASC"}),
          }};
}

}  // namespace

std::vector<Dataset> collection_datasets() {
  return {small_hashes(),     large_hash(),         large_set(),   small_sets(),
          large_sorted_set(), small_sorted_sets(),  small_lists(), large_list(),
          stream(),           bitmaps_and_counts(), places()};
}

}  // namespace mayfly::bench
