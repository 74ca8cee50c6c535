#include "bench/workloads.hpp"

namespace mayfly::bench {
namespace {

constexpr Misses kZeroIsAMiss{.integer = "0"};

// A row of "every other key and TTL command".
Workload key_row(std::string name, std::vector<std::string> requests, Misses misses = {}) {
  return {std::move(name), {std::move(requests), kWide, misses}, times_better(2)};
}

Dataset strings() {
  return {{kSetEx},
          kThreeMillionKeys,
          {
              {"GET", {{"GET {key}"}, kWide}, times_better(2.5)},
              {"SET EX", {{kSetEx}, kWide}, times_better(3.5)},
              {"GET", {{"GET {key}"}, kDeep}, times_better(4)},
              {"SET EX", {{kSetEx}, kDeep}, times_better(5)},
              {.name = "GET", .load = {{"GET {key}"}, {50, 1}}, .share_of_fixed_reply = 0.9},
              {"GET in RESP3",
               {.requests = {"GET {key}"}, .pipelines = kWide, .resp3 = true},
               times_better(2)},
              key_row("GET that misses", {"GET {new-key}"}, {.nulls_expected = true}),
              key_row("EXISTS", {"EXISTS {key}"}, kZeroIsAMiss),
              key_row("TTL", {"TTL {key}"}, {.integer = "-2"}),
              key_row("EXPIRE", {"EXPIRE {key} 3600"}, kZeroIsAMiss),
              key_row("GETEX", {"GETEX {key} EX 3600"}),
              key_row("SET NX PX and DEL", {"SET {new-key} {value} NX PX 30000", "DEL {new-key}"},
                      kZeroIsAMiss),
              key_row("MGET of 4", {"MGET {any-key} {any-key} {any-key} {any-key}"}),
          }};
}

Dataset strings_without_ttls() {
  return {{"SET {key} {value}"},
          kMillionKeys,
          {
              key_row("MSET of 4", {"MSET {any-key} {value} {any-key} {value} {any-key} {value} "
                                    "{any-key} {value}"}),
              {"APPEND", {{"APPEND {key} 12345678"}, kWide}, times_better(2), 1'000'000},
          }};
}

Dataset counters() {
  return {{"SET {key} 1 EX 3600"},
          kMillionKeys,
          {
              key_row("INCR", {"INCR {key}"}, {.integer = "1"}),
              key_row("INCREX", {"INCREX {key} EX 3600"}),
          }};
}

Dataset nothing() {
  return {.workloads = {{"SET EX of new keys",
                         {{"SET {new-key} {value} EX 3600"}, kWide},
                         times_better(2),
                         1'000'000}}};
}

}  // namespace

std::vector<Dataset> string_datasets() {
  return {strings(), strings_without_ttls(), counters(), nothing()};
}

}  // namespace mayfly::bench
