#include "bench/workloads.hpp"

namespace mayfly::bench {
namespace {

constexpr Population kThreeMillionKeys{.keys = 3'000'000};
constexpr Population kMillionKeys{.keys = 1'000'000};
constexpr Pipelines kPipelined{50, 32};
constexpr Pipelines kDeep{20, 128};
constexpr Misses kZeroIsAMiss{.integer = "0"};
constexpr const char* kSetEx = "SET {key} {value} EX 3600";

// A row of "every other key and TTL command".
Workload other(std::string name, std::vector<std::string> requests, Misses misses = {}) {
  return {std::move(name), {std::move(requests), kPipelined, misses}, times_better(2)};
}

Dataset strings() {
  return {{kSetEx},
          kThreeMillionKeys,
          {
              {"GET", {{"GET {key}"}, kPipelined}, times_better(2.5)},
              {"SET EX", {{kSetEx}, kPipelined}, times_better(3.5)},
              {"GET", {{"GET {key}"}, kDeep}, times_better(4)},
              {"SET EX", {{kSetEx}, kDeep}, times_better(5)},
              {.name = "GET", .load = {{"GET {key}"}, {50, 1}}, .share_of_fixed_reply = 0.9},
              {"GET in RESP3",
               {.requests = {"GET {key}"}, .pipelines = kPipelined, .resp3 = true},
               times_better(2)},
              other("GET that misses", {"GET {new-key}"}, {.nulls_expected = true}),
              other("EXISTS", {"EXISTS {key}"}, kZeroIsAMiss),
              other("TTL", {"TTL {key}"}, {.integer = "-2"}),
              other("EXPIRE", {"EXPIRE {key} 3600"}, kZeroIsAMiss),
              other("GETEX", {"GETEX {key} EX 3600"}),
              other("SET NX PX and DEL", {"SET {new-key} {value} NX PX 30000", "DEL {new-key}"},
                    kZeroIsAMiss),
              other("MGET of 4", {"MGET {any-key} {any-key} {any-key} {any-key}"}),
          }};
}

Dataset strings_without_ttls() {
  return {{"SET {key} {value}"},
          kMillionKeys,
          {
              other("MSET of 4", {"MSET {any-key} {value} {any-key} {value} {any-key} {value} "
                                  "{any-key} {value}"}),
              {"APPEND", {{"APPEND {key} 12345678"}, kPipelined}, times_better(2), 1'000'000},
          }};
}

Dataset counters() {
  return {{"SET {key} 1 EX 3600"},
          kMillionKeys,
          {
              other("INCR", {"INCR {key}"}, {.integer = "1"}),
              other("INCREX", {"INCREX {key} EX 3600"}),
          }};
}

Dataset nothing() {
  return {.workloads = {{"SET EX of new keys",
                         {{"SET {new-key} {value} EX 3600"}, kPipelined},
                         times_better(2),
                         1'000'000}}};
}

}  // namespace

std::vector<Dataset> string_datasets() {
  return {strings(), strings_without_ttls(), counters(), nothing()};
}

}  // namespace mayfly::bench
