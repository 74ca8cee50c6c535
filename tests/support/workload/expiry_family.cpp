#include "support/workload/family.hpp"

namespace mayfly::test {

Family expiry_family(Grammar& grammar) {
  grammar.define("expire-conditions", "{NX | XX, GT | LT}");
  return {{
      {"EXPIRE <key> <seconds> <expire-conditions>", identical, 20},
      {"PEXPIRE <key> <milliseconds> <expire-conditions>", identical, 20},
      {"EXPIREAT <key> <unix-seconds> <expire-conditions>", identical, 20},
      {"PEXPIREAT <key> <unix-milliseconds> <expire-conditions>", identical, 20},
      {"PERSIST <key>"},
      {"TTL <key>", close_seconds},
      {"PTTL <key>", close_milliseconds, 20},
      {"EXPIRETIME <key>", close_seconds},
      {"PEXPIRETIME <key>", close_milliseconds, 20},
  }};
}

}  // namespace mayfly::test
