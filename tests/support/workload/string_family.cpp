#include <fmt/format.h>
#include <xxhash.h>

#include "protocol/ascii.hpp"
#include "support/workload/family.hpp"

namespace mayfly::test {
namespace {

void define_string_symbols(Grammar& grammar) {
  // A few values are stored often, so that conditions on a value or its digest often hold.
  const Terminal usual = one_of({"hello", "10", ""});
  grammar.define("usual-value", usual);
  grammar.define("value", "<usual-value> | <text> | <float>");
  grammar.define("usual-digest", [usual](Dice& dice) {
    const std::string value = usual(dice);
    const XXH64_hash_t digest = XXH3_64bits(value.data(), value.size());
    return dice.one_in(4) ? fmt::format("{:016X}", digest) : fmt::format("{:016x}", digest);
  });
  grammar.define("digest", "<usual-digest> | ~abc | ~0123456789abcdef0 | ~zzzzzzzzzzzzzzzz");
  grammar.define("if-value",
                 "IFEQ <usual-value> | IFNE <usual-value> | IFDEQ <digest> | IFDNE <digest>");

  // Offsets are modest or past the limit of 512 MB.
  grammar.define("near-offset", between(0, 300));
  grammar.define("offset", "<integer> | <near-offset> | ~16380 | ~536870913");

  // Most keys soon hold text, so arithmetic also has keys of its own.
  grammar.define("integer-key", "count | ~<key> | ~<key> | ~<key>");
  grammar.define("float-key", "ratio | <key>");

  // LCS takes quadratic time, so one of its operands is a key that only ever holds short values.
  grammar.define("lcs-key", one_of({"lcs:1", "lcs:2"}));
  grammar.define("lcs-text", text_of("abc", 0, 24));
}

// Redis 8.8 sends two replies to such a SET: the old value, and then the error.
bool gets_with_malformed_digest(const Request& request) {
  bool gets = false;
  bool malformed = false;
  for (std::size_t i = 1; i < request.size(); ++i) {
    const std::string previous = uppercase(request[i - 1]);
    gets |= uppercase(request[i]) == "GET";
    malformed |= (previous == "IFDEQ" || previous == "IFDNE") && request[i].size() != 16;
  }
  return gets && malformed;
}

}  // namespace

Family string_family(Grammar& grammar) {
  define_string_symbols(grammar);
  std::vector<Rule> rules{
      {"SET <key> <value>", identical, 30},
      {"SET <key> <value> {NX | XX | <if-value> | <if-value>, GET, "
       "<expiry> | <expiry> | KEEPTTL | ~PERSIST}",
       identical, 80, gets_with_malformed_digest},
      {"SETNX <key> <value>"},
      {"SETEX <key> <seconds> <value>"},
      {"PSETEX <key> <milliseconds> <value>"},
      {"GETSET <key> <value>"},
      {"MSET (<key> <value>)..."},
      {"MSETNX (<key> <value>)..."},
      {"MSETEX (#(<key> <value>) | ~<integer> <key> <value>) "
       "{NX | XX, <expiry> | <expiry> | KEEPTTL | ~GET | ~PERSIST}",
       identical, 30},
      {"GET <key>", identical, 30},
      {"MGET <key>..."},
      {"GETDEL <key>"},
      {"GETEX <key> {<expiry> | <expiry> | PERSIST | ~KEEPTTL | ~NX}", identical, 20},
      {"DELEX <key> {<if-value>}", identical, 20},
      {"DIGEST <key>"},
      {"STRLEN <key>"},
      {"APPEND <key> <value>"},
      {"SETRANGE <key> <offset> <value>"},
      {"GETRANGE <key> <offset> <offset>"},
      {"SUBSTR <key> <integer> <integer>"},
      {"SET (count <integer> | ratio <float>) [KEEPTTL]", identical, 20},
      {"INCR <integer-key>"},
      {"DECR <integer-key>"},
      {"INCRBY <integer-key> <integer>"},
      {"DECRBY <integer-key> <integer>"},
      {"INCRBYFLOAT <float-key> <float>", identical, 20},
      {"INCREX <integer-key> {BYINT <integer> | ~BYFLOAT <float>, SATURATE, "
       "LBOUND <integer>, UBOUND <integer>, <expiry> [ENX] | ~PERSIST | ~ENX}",
       identical, 50},
      {"INCREX <float-key> BYFLOAT <float> {SATURATE, "
       "LBOUND <float>, UBOUND <float>, <expiry> [ENX] | PERSIST}",
       identical, 30},
      {"SET <lcs-key> <lcs-text>"},
      {"LCS <lcs-key> (<lcs-key> | <key>) "
       "{~LEN | IDX, MINMATCHLEN <integer>, WITHMATCHLEN}",
       identical, 20},
  };
  return {std::move(rules), {Reader{"string", {"GET"}}}};
}

}  // namespace mayfly::test
