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

// Redis 8.8 has none of these.
Family member_expiry_family(Grammar& grammar) {
  grammar.define("timed-members", "<field-condition> MEMBERS #<member>");
  const Request names{"MEMBERS", "8", "a", "b", "c", "d", "1", "2", "FIELDS", ""};
  Family family{{{"SEXPIRE <set> <seconds> <timed-members>", identical, 20},
                 {"SPEXPIRE <set> (<milliseconds> | 30000) <timed-members>", identical, 20},
                 {"SEXPIREAT <set> <unix-seconds> <timed-members>"},
                 {"SPEXPIREAT <set> <field-milliseconds> <timed-members>"},
                 {"SPERSIST <set> MEMBERS #<member>"},
                 {"ZEXPIRE <zset> <seconds> <timed-members>", identical, 20},
                 {"ZPEXPIRE <zset> (<milliseconds> | 30000) <timed-members>", identical, 20},
                 {"ZEXPIREAT <zset> <unix-seconds> <timed-members>"},
                 {"ZPEXPIREAT <zset> <field-milliseconds> <timed-members>"},
                 {"ZPERSIST <zset> MEMBERS #<member>"}},
                {{"set", {"SPEXPIRETIME"}}, {"zset", {"ZPEXPIRETIME"}}}};
  for (Reader& reader : family.readers) reader.request.append_range(names);
  return family;
}

}  // namespace mayfly::test
