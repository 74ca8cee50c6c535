#include "support/workload/family.hpp"

namespace mayfly::test {

Family key_family(Grammar& grammar) {
  grammar.define("database", "0 | 1 | 15 | ~16 | ~-1 | ~<extreme> | ~<not-integer>");
  grammar.define("type-name", "STRING | ~HASH | ~LIST | ~SET | ~ZSET | ~STREAM | ~NOSUCHTYPE");
  grammar.define("bad-count", "COUNT (0 | -1 | <not-integer>)");
  return {{
      {"DEL <key>..."},
      {"UNLINK <key>...", identical, 5},
      {"EXISTS <key>..."},
      {"TOUCH <key>..."},
      {"TYPE <key>"},
      {"RENAME <key> <key>"},
      {"RENAMENX <key> <key>"},
      {"COPY <key> <key> {DB <database>, REPLACE}", identical, 20},
      {"MOVE <key> <database>"},
      {"KEYS <pattern>", unordered},
      {"SCAN 0 COUNT 100000 {MATCH <pattern>, TYPE <type-name>}", same_scan},
      {"SCAN (0 <bad-count> | x | 18446744073709551616)", same_scan, 2},
      {"RANDOMKEY", same_type, 3},
      {"OBJECT ENCODING <key>", same_type, 2},
      {"OBJECT REFCOUNT <key>", same_type, 2},
      {"OBJECT IDLETIME <key>", same_type, 2},
      {"OBJECT FREQ <key>", same_type, 2},
      {"DBSIZE"},
      {"SELECT <database>", identical, 5},
      {"SWAPDB <database> <database>", identical, 5},
      {"FLUSHDB {ASYNC | SYNC}", identical, 1},
      {"FLUSHALL {ASYNC | SYNC}", identical, 1},
      {"PING [<text>]", identical, 2},
      {"ECHO <text>", identical, 2},
  }};
}

}  // namespace mayfly::test
