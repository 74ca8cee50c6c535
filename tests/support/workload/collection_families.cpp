#include "protocol/ascii.hpp"
#include "support/workload/family.hpp"

namespace mayfly::test {

// Few names, so that commands meet each other's members, but enough to outgrow the packed form.
void define_collections(Grammar& grammar) {
  grammar.define("numeral", between(0, 400));
  grammar.define("usual-member", one_of({"a", "b", "c", "d", "1", "2", "FIELDS", ""}));
  grammar.define("member", "<usual-member> | <usual-member> | <numeral> | ~<text>");
  grammar.define("index", "<small> | <small> | <numeral> | ~-200 | ~<extreme> | ~<not-integer>");
  grammar.define("count", "0 | 1 | 2 | 5 | ~150 | ~-1 | ~<extreme> | ~<not-integer>");
  grammar.define("picks",
                 "<small> | 100 | -100 | ~9223372036854775807 | ~-9223372036854775808 | ~x");
  grammar.define("timeout", "0.001 | ~-1 | ~x | ~1e100");
  grammar.define("scan-options", "COUNT 100000 {MATCH (* | ? | 1* | a), ~NOVALUES, ~COUNT 0}");
  grammar.define("field-seconds", between(50'000'000'000, 50'000'000'002));
  grammar.define("far-field-milliseconds", between(50'000'000'000'999, 50'000'000'001'001));
  grammar.define("field-milliseconds",
                 "<far-field-milliseconds> | ~<unix-milliseconds> | ~70368744177663");
}

namespace {

// `count` times over, for requests that make a collection large.
std::string times(int count, std::string_view syntax) {
  std::string repeated;
  while (count-- > 0) (repeated += syntax) += ' ';
  return repeated;
}

bool lost_its_store(const Request& request) {
  const auto is_store = [](const std::string& word) { return lowercase(word) == "store"; };
  return request.size() > 1 && request[1] != "numbers" && std::ranges::none_of(request, is_store);
}

}  // namespace

Family hash_family(Grammar& grammar) {
  grammar.define("hash", "hash1 | hash1 | hash2 | ~<key> | ~<key>");
  grammar.define("hash-value", "<short-text> | <integer> | <fraction> | ~<text>");
  grammar.define("field-pair", "<member> <hash-value>");
  grammar.define("many-fields", times(100, "<numeral> <small>"));
  grammar.define("fields", "FIELDS (#<member> | ~<integer> <member>)");
  grammar.define("field-time",
                 "EX <seconds> | PX <milliseconds> | EXAT <past> | PXAT <field-milliseconds>");
  grammar.define("field-condition", "{NX | XX | GT | LT}");
  return {
      {
          {"HSET <hash> <field-pair>...", identical, 40},
          {"HSET <hash> <many-fields>", identical, 3},
          {"HMSET <hash> <field-pair>..."},
          {"HSETNX <hash> <field-pair>"},
          {"HINCRBY <hash> <member> <integer>"},
          {"HINCRBYFLOAT <hash> <member> <float>"},
          {"HDEL <hash> <member>...", identical, 20},
          {"HGET <hash> <member>"},
          {"HMGET <hash> <member>..."},
          {"HEXISTS <hash> <member>"},
          {"HSTRLEN <hash> <member>"},
          {"HLEN <hash>"},
          {"HGETALL <hash>", unordered_pairs, 5},
          {"HKEYS <hash>", unordered, 5},
          {"HVALS <hash>", unordered, 5},
          {"HRANDFIELD <hash> [<picks> [WITHVALUES]]", same_shape},
          {"HSCAN <hash> 0 <scan-options>", same_scan, 5},
          {"HEXPIRE <hash> <seconds> <field-condition> <fields> [~NX]", identical, 20},
          {"HPEXPIRE <hash> <milliseconds> <field-condition> <fields>"},
          {"HEXPIREAT <hash> (<field-seconds> | ~<unix-seconds>) <field-condition> <fields>"},
          {"HPEXPIREAT <hash> <field-milliseconds> <field-condition> <fields>"},
          {"HPERSIST <hash> <fields>"},
          {"HTTL <hash> <fields>", close_seconds},
          {"HPTTL <hash> <fields>", close_milliseconds},
          {"HEXPIRETIME <hash> <fields>", close_seconds},
          {"HPEXPIRETIME <hash> <fields>", close_milliseconds},
          {"HGETDEL <hash> <fields>"},
          {"HGETEX <hash> {<field-time> | PERSIST} <fields> [~PERSIST]", identical, 20},
          {"HSETEX <hash> {FNX | FXX, <field-time> | KEEPTTL} FIELDS #<field-pair>", identical, 30},
      },
      {{"hash", {"HGETALL"}, unordered_pairs},
       {"hash",
        {"HPEXPIRETIME", "FIELDS", "8", "a", "b", "c", "d", "1", "2", "FIELDS", ""},
        close_milliseconds}}};
}

Family list_family(Grammar& grammar) {
  grammar.define("list", "list1 | list1 | list2 | ~<key> | ~<key>");
  grammar.define("many-items", times(200, "<member>"));
  grammar.define("end", "LEFT | RIGHT | ~UP");
  return {{
              {"LPUSH <list> <member>...", identical, 30},
              {"RPUSH <list> <member>...", identical, 30},
              {"RPUSH <list> <many-items>", identical, 4},
              {"LPUSHX <list> <member>...", identical, 5},
              {"RPUSHX <list> <member>...", identical, 5},
              {"LLEN <list>"},
              {"LINDEX <list> <index>"},
              // In Redis, an extreme index wraps around.
              {"LSET <list> (<small> | <numeral> | ~<not-integer>) <member>"},
              {"LINSERT <list> (BEFORE | AFTER | ~IN) <member> <member>", identical, 20},
              {"LRANGE <list> <index> <index>"},
              {"LTRIM <list> <index> <index>", identical, 4},
              {"LREM <list> <integer> <member>"},
              {"LPOS <list> <member> {RANK <integer>, COUNT <count>, MAXLEN <count>}"},
              {"LPOP <list> [<count>]"},
              {"RPOP <list> [<count>]"},
              {"LMPOP #<list> <end> {COUNT <count>}"},
              {"LMOVE <list> <list> <end> <end>"},
              {"RPOPLPUSH <list> <list>"},
              {"BLPOP <list>... <timeout>", identical, 2},
              {"BRPOP <list>... <timeout>", identical, 2},
              {"BLMPOP <timeout> #<list> <end> {COUNT <count>}", identical, 2},
              {"BLMOVE <list> <list> <end> <end> <timeout>", identical, 2},
              {"BRPOPLPUSH <list> <list> <timeout>", identical, 2},
          },
          {{"list", {"LRANGE", "0", "-1"}}}};
}

Family set_family(Grammar& grammar) {
  grammar.define("set", "set1 | set1 | set2 | set3 | ~<key> | ~<key>");
  grammar.define("many-members", times(150, "<numeral>"));
  return {{
              {"SADD <set> <member>...", identical, 40},
              {"SADD <set> <many-members>", identical, 5},
              {"SREM <set> <member>..."},
              {"SMOVE <set> <set> <member>"},
              {"SPOP set2 [<count>] ; DEL set2", same_shape, 5},
              {"SCARD <set>"},
              {"SISMEMBER <set> <member>"},
              {"SMISMEMBER <set> <member>..."},
              {"SMEMBERS <set>", unordered, 5},
              {"SRANDMEMBER <set> [<picks>]", same_shape},
              {"SSCAN <set> 0 <scan-options>", same_scan, 5},
              {"SUNION <set>...", unordered, 5},
              {"SINTER <set>...", unordered, 5},
              {"SDIFF <set>...", unordered, 5},
              {"SUNIONSTORE <set> <set>...", identical, 5},
              {"SINTERSTORE <set> <set>...", identical, 3},
              {"SDIFFSTORE <set> <set>...", identical, 3},
              {"SINTERCARD #<set> {LIMIT <count>}"},
          },
          {{"set", {"SMEMBERS"}, unordered}}};
}

// Ranges of names mean something only while all scores are equal, so they have keys of their own.
Family sorted_set_family(Grammar& grammar) {
  grammar.define("zset", "zset1 | zset1 | zset2 | zset3 | ~<key> | ~<key>");
  grammar.define("operand", "<zset> | <zset> | <set>");
  grammar.define("lexical", "lexical1 | lexical2");
  grammar.define("score",
                 "<small> | <small> | <numeral> | 2.5 | -0.25 | 70000 | 1e10 | ~inf | "
                 "~-inf | ~nan | ~1e999 | ~x");
  grammar.define("many-scores", times(150, "<small> <numeral>"));
  grammar.define("many-names", times(150, "0 <numeral>"));
  grammar.define("open-score", one_of({"(0", "(3", "(-2", "(2.5", "(inf", "(", "((1"}));
  grammar.define("score-end", "<score> | <score> | <open-score> | -inf | +inf");
  grammar.define("name-end", one_of({"-", "+", "-", "+", "[a", "(a", "[c", "(2", "[35", "[", "a"}));
  grammar.define("limit", "LIMIT <index> <index>");
  // None is negative: whether Redis keeps the sign of a zero depends on the size of the set.
  grammar.define("weight", "1 | 2 | 0.5 | 3 | ~x");
  grammar.define("aggregate", "AGGREGATE (SUM | MIN | MAX | COUNT | ~MEAN)");
  grammar.define("weighted",
                 "#<operand> [<aggregate>] | "
                 "2 <operand> <operand> {WEIGHTS <weight> <weight>, <aggregate>}");
  return {{
              {"ZADD <zset> {NX | XX, GT | LT, CH, ~INCR} (<score> <member>)...", identical, 30},
              {"ZADD <zset> (<score> <member>)...", identical, 20},
              {"ZADD <zset> <many-scores>", identical, 6},
              {"ZADD <lexical> (0 <member>)..."},
              {"ZADD lexical2 <many-names>", identical, 2},
              {"ZINCRBY <zset> <score> <member>"},
              {"ZREM <zset> <member>..."},
              {"ZCARD <zset>"},
              {"ZSCORE <zset> <member>"},
              {"ZMSCORE <zset> <member>..."},
              {"ZRANK <zset> <member> [WITHSCORE]"},
              {"ZREVRANK <zset> <member> [WITHSCORE]"},
              {"ZRANDMEMBER <zset> [<picks> [WITHSCORES]]", same_shape},
              {"ZSCAN <zset> 0 <scan-options>", same_scan, 5},
              {"ZRANGE <zset> <index> <index> {REV, WITHSCORES, ~<limit>}"},
              {"ZRANGE <zset> <score-end> <score-end> BYSCORE {REV, WITHSCORES, <limit>}"},
              {"ZRANGE <lexical> <name-end> <name-end> BYLEX {REV, <limit>, ~WITHSCORES}"},
              {"ZRANGESTORE <zset> <zset> <index> <index> {REV, ~WITHSCORES}", identical, 3},
              {"ZRANGESTORE <zset> <zset> <score-end> <score-end> BYSCORE {REV, <limit>}",
               identical, 3},
              {"ZREVRANGE <zset> <index> <index> {WITHSCORES, ~REV}"},
              {"ZRANGEBYSCORE <zset> <score-end> <score-end> {WITHSCORES, <limit>}"},
              {"ZREVRANGEBYSCORE <zset> <score-end> <score-end> {WITHSCORES, <limit>}"},
              {"ZRANGEBYLEX <lexical> <name-end> <name-end> {<limit>}"},
              {"ZREVRANGEBYLEX <lexical> <name-end> <name-end> {<limit>}"},
              {"ZCOUNT <zset> <score-end> <score-end>"},
              {"ZLEXCOUNT <lexical> <name-end> <name-end>"},
              {"ZREMRANGEBYRANK <zset> <index> <index>", identical, 4},
              {"ZREMRANGEBYSCORE <zset> <score-end> <score-end>", identical, 4},
              {"ZREMRANGEBYLEX <lexical> <name-end> <name-end>", identical, 4},
              {"ZPOPMIN <zset> [<count>]", identical, 5},
              {"ZPOPMAX <zset> [<count>]", identical, 5},
              {"ZMPOP #<zset> (MIN | MAX | ~MID) {COUNT <count>}", identical, 5},
              {"BZPOPMIN <zset>... <timeout>", identical, 2},
              {"BZPOPMAX <zset>... <timeout>", identical, 2},
              {"BZMPOP <timeout> #<zset> (MIN | MAX) {COUNT <count>}", identical, 2},
              {"ZUNION <weighted> [WITHSCORES]"},
              {"ZINTER <weighted> [WITHSCORES]"},
              {"ZDIFF #<operand> [WITHSCORES | ~<aggregate>]"},
              {"ZUNIONSTORE <zset> <weighted>", identical, 5},
              {"ZINTERSTORE <zset> <weighted>", identical, 3},
              {"ZDIFFSTORE <zset> #<operand>", identical, 3},
              {"ZINTERCARD #<operand> {LIMIT <count>}"},
          },
          {{"zset", {"ZRANGE", "0", "-1", "WITHSCORES"}, same_numbers}}};
}

// Redis leaves ties in no order under BY with ALPHA, and a set in none under a constant BY. Without
// STORE, its ALPHA compares only as far as a NUL.
Family sort_family(Grammar& grammar) {
  grammar.define("sortable", "numbers | numbers | <list> | <set> | <zset>");
  grammar.define("lookup", one_of({"#", "k*", "user:*", "hash*->a", "hash*->", "k1"}));
  grammar.define("weights", one_of({"k*", "hash*->a"}));
  grammar.define("sort-order", "{ASC | DESC, <limit>, GET <lookup>, GET <lookup>}");
  grammar.define("sorting",
                 "<sortable> [BY <weights>] <sort-order> | "
                 "(numbers | list1 | zset1) BY nosort <sort-order>");
  return {{
      {"RPUSH numbers (1 | 2 | 3 | <small> | <fraction>)...", identical, 5},
      {"SORT <sorting> [STORE <list>]", identical, 15},
      {"SORT <sortable> ALPHA <sort-order> STORE <list> ; SORT numbers ALPHA <sort-order>",
       identical, 5, lost_its_store},
      {"SORT_RO <sorting> [~STORE <list>]", identical, 5},
  }};
}

}  // namespace mayfly::test
