#include "bench/workloads.hpp"

namespace mayfly::bench {
namespace {

constexpr Population kCounters{.keys = 500'000};

Dataset scripts() {
  return {{"SCRIPT LOAD \"local n = redis.call('INCR', KEYS[1]) if n == 1 then "
           "redis.call('PEXPIRE', KEYS[1], ARGV[1]) end return n\"",
           "SET {key} 1 EX 3600"},
          kCounters,
          {
              {"EVALSHA of a rate limiter",
               {{"EVALSHA 48c498783e0713464295b58efbb06f20970fe481 1 {key} 3600000"}, kMedium},
               times_better(2)},
              {"EVAL that encodes JSON",
               {{"EVAL \"return cjson.encode(redis.call('MGET', KEYS[1], KEYS[2]))\" 2 {any-key} "
                 "{any-key}"},
                kMedium},
               times_better(1.5)},
              {"MULTI and EXEC of 4 commands",
               {{"MULTI", "INCR {key}", "EXPIRE {key} 3600", "GET {any-key}",
                 "SET {any-key} 1 EX 3600", "EXEC"},
                {20, 60}},
               times_better(1.5)},
              {"WATCH, GET and UNWATCH",
               {{"WATCH {key}", "GET {key}", "UNWATCH"}, {20, 63}},
               times_better(1.5)},
          }};
}

Dataset messages() {
  return {.workloads = {{.name = "PUBLISH to 50 subscribers",
                         .load = {{"PUBLISH channel {value}"}, {4, 64}},
                         .target = times_better(1.5),
                         .subscribers = 50}}};
}

}  // namespace

std::vector<Dataset> application_datasets() {
  return {scripts(), messages()};
}

}  // namespace mayfly::bench
