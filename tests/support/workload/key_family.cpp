#include "support/workload/family.hpp"

namespace mayfly::test {

Family key_family(Grammar& grammar) {
  using namespace std::string_literals;
  grammar.define("database", "0 | 1 | 15 | ~16 | ~-1 | ~<extreme> | ~<not-integer>");
  grammar.define("type-name", "STRING | ~HASH | ~LIST | ~SET | ~ZSET | ~STREAM | ~NOSUCHTYPE");
  grammar.define("bad-count", "COUNT (0 | -1 | <not-integer>)");
  // What Redis gives for a short string, and for a hash with a deadline on one of its fields.
  grammar.define("payload", one_of({"\x00\x03v29\t\x00"
                                    "F(\x1d\x0c ]\x0eL"s,
                                    "\x19\0\0\0\0\0\x10\0\0\x1f\x1f\0\0\0\x06\0\x81"
                                    "a\x02\x81"
                                    "b\x02\xf4\0\0\0\0\0\x10"
                                    "\0\0\x09\x81"
                                    "c\x02\x81"
                                    "d\x02\0\x01\xff\x0e\0\xda\x57\x32\xa4\x81\xea\xf6\x8a"s}));
  grammar.define("use", "IDLETIME <small> | FREQ (<small> | 256)");
  return {{
      {"DUMP <key>", same_type, 3},
      {"RESTORE <key> (0 | <far-milliseconds> | ~-1) (<payload> | ~<short-text>) {REPLACE, <use>}"},
      {"RESTORE-ASKING <key> (0 | <far-unix-milliseconds> | ~1) <payload> ABSTTL [REPLACE]",
       identical, 4},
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
