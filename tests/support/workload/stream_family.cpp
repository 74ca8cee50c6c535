// Stream IDs are always given, and idle times are either zero or endless, so that nothing depends
// on the clock. How much an approximate trim removes is an internal, so the rules ask only for
// those that remove everything or nothing.
#include <algorithm>
#include <memory>
#include <set>

#include <fmt/format.h>

#include "support/workload/family.hpp"

namespace mayfly::test {
namespace {

// Zeroes the times and the internals in a reply.
void blur(RespValue& reply) {
  static const std::set<std::string, std::less<>> varying{
      "radix-tree-keys", "radix-tree-nodes", "seen-time", "active-time", "idle", "inactive"};
  auto& elements = reply.elements;
  const auto is_integer = [&](size_t i) { return elements[i].type == RespValue::Type::Integer; };
  for (size_t i = 0; i < elements.size(); ++i) {
    blur(elements[i]);
    // A pending entry ends with a time and a delivery count.
    const bool is_time = i + 2 == elements.size() && is_integer(i) && is_integer(i + 1);
    const bool is_named = i > 0 && is_integer(i) && varying.contains(elements[i - 1].text);
    if (is_named || (is_time && elements[i].integer() >= 0)) elements[i].text = "0";
  }
}

bool same_but_for_times(const Replies& replies) {
  RespValue actual = replies.actual;
  RespValue expected = replies.expected;
  blur(actual);
  blur(expected);
  return actual == expected;
}

// New IDs rise, and the others lie among the latest of those.
void define_ids(Grammar& grammar) {
  const auto latest = std::make_shared<size_t>(100);
  const auto format = [](size_t number) { return fmt::format("{}-{}", number / 2, number % 2); };
  const auto recent = [=](Dice& dice) {
    return format(*latest - dice.below(dice.one_in(3) ? 60 : 12));
  };
  grammar.define("next-id", [=](Dice&) { return format(++*latest); });
  grammar.define("next-partial-id", [=](Dice&) { return fmt::format("{}-*", ++*latest / 2); });
  // It never falls, since a replay lowers a group's count of read entries to this one.
  grammar.define("entries-added", [=](Dice&) { return std::to_string(++*latest * 100); });
  grammar.define("recent-id", recent);
  grammar.define("recent-time",
                 [=](Dice& dice) { return std::to_string(*latest / 2 - dice.below(9)); });
  grammar.define("exclusive-id", [=](Dice& dice) { return "(" + recent(dice); });
  grammar.define("odd-id",
                 one_of({"0", "0-0", "-", "+", "", "x", "1-", "-1", "1-2-3", "+1-01", " 1", "1--1",
                         "18446744073709551616", "(", "(-", "(0-0", "1-*-*"}));
  grammar.define("highest-id", "18446744073709551615-18446744073709551615");
  grammar.define("past-highest-id", one_of({"(18446744073709551615-18446744073709551615"}));
  grammar.define("id", "<recent-id> | <recent-id> | <recent-id> | ~<recent-time> | ~<odd-id>");
  grammar.define("id-bound", "<id> | <exclusive-id> | ~<highest-id> | ~<past-highest-id>");
  grammar.define("new-id", "<next-id> | <next-id> | ~<next-partial-id> | ~<id>");
}

void define_words(Grammar& grammar) {
  grammar.define("stream-key", one_of({"stream:1", "stream:2"}));
  grammar.define("stream", "<stream-key> | <stream-key> | <stream-key> | ~<key>");
  grammar.define("stream-group", "g1 | g1 | g2 | ~g3");
  grammar.define("consumer", one_of({"alice", "bob", "carol", ""}));
  grammar.define("stream-fields", "f <short-text> | f 1 g 2 | ~(<short-text> <text>)...");
  grammar.define("stream-count", "1 | 2 | 5 | ~<integer>");
  grammar.define("min-idle", "0 | 0 | 99999999999999 | ~-1 | ~<not-integer>");
  grammar.define("references", "KEEPREF | DELREF | ACKED");
  grammar.define("newer", one_of({">"}));
  grammar.define("roughly", one_of({"~"}));
  grammar.define("stream-length", "8 | 20 | 1000 | ~<integer>");
  grammar.define("trim",
                 "MAXLEN [=] <stream-length> | MINID [=] <id> | ~(MAXLEN 5 LIMIT <integer>) | "
                 "~((MAXLEN <roughly> (0 | 100000) | MINID <roughly> (0 | <highest-id>)) "
                 "[LIMIT (0 | -1 | 100000)])");
  grammar.define("group-place",
                 "(0 | <id>) [ENTRIESREAD (0 | -1 | ~-2)] | $ [ENTRIESREAD 999999999]");
  grammar.define("counted-ids", "IDS #<id> | IDS #<id> | ~(IDS <integer> <id>)");
}

}  // namespace

Family stream_family(Grammar& grammar) {
  define_ids(grammar);
  define_words(grammar);
  constexpr Comparison kTimed = same_but_for_times;
  return {
      {
          {"XADD <stream> <new-id> <stream-fields>", identical, 60},
          {"XADD <stream> {NOMKSTREAM, <references>, <trim>} <new-id> <stream-fields>"},
          {"XTRIM <stream> <trim> [<references>]", identical, 5},
          {"XSETID <stream> (<next-id> | <id>) {ENTRIESADDED (<entries-added> | -1), MAXDELETEDID "
           "<id>}",
           identical, 3},
          {"XLEN <stream>", identical, 3},
          {"XRANGE <stream> (- | <id-bound>) (+ | <id-bound>) {COUNT <stream-count>}"},
          {"XREVRANGE <stream> (+ | <id-bound>) (- | <id-bound>) {COUNT <stream-count>}"},
          {"XREAD {COUNT <stream-count>} STREAMS (<stream> (<id> | $ | + | ~<newer>) | "
           "<stream> <stream> <id> (<id> | +))"},
          {"XDEL <stream> <id>...", identical, 4},
          {"XDELEX <stream> [<references>] <counted-ids>", identical, 5},
          {"XGROUP CREATE <stream> <stream-group> <group-place> [MKSTREAM]", identical, 20},
          {"XGROUP SETID <stream> <stream-group> <group-place>", identical, 4},
          {"XGROUP DESTROY <stream> <stream-group>", identical, 2},
          {"XGROUP CREATECONSUMER <stream> <stream-group> <consumer>", identical, 3},
          {"XGROUP DELCONSUMER <stream> <stream-group> <consumer>", identical, 3},
          {"XREADGROUP GROUP <stream-group> <consumer> {COUNT <stream-count>, ~NOACK, CLAIM "
           "<min-idle>} "
           "STREAMS (<stream> (<newer> | <newer> | 0 | <id> | ~$ | ~<highest-id>) | "
           "<stream> <stream> <newer> (<newer> | 0))",
           kTimed, 40},
          {"XACK <stream> <stream-group> <id>..."},
          {"XACKDEL <stream> <stream-group> [<references>] <counted-ids>"},
          {"XNACK <stream> <stream-group> (SILENT | FAIL | FATAL) <counted-ids> "
           "{RETRYCOUNT <stream-count>, FORCE}"},
          {"XCLAIM <stream> <stream-group> <consumer> <min-idle> <id>... "
           "{IDLE (0 | -1 | x), TIME (5000 | 6000 | -1), RETRYCOUNT <stream-count>, FORCE, JUSTID, "
           "LASTID <id>}"},
          {"XAUTOCLAIM <stream> <stream-group> <consumer> <min-idle> (0 | <id-bound>) "
           "{COUNT <stream-count>, JUSTID}"},
          {"XPENDING <stream> <stream-group> [[IDLE <min-idle>] (- | <id-bound>) (+ | <id-bound>) "
           "<stream-count> [<consumer>]]",
           kTimed},
          {"XINFO STREAM <stream> [FULL [COUNT <stream-count>]]", kTimed, 5},
          {"XINFO GROUPS <stream>"},
          {"XINFO CONSUMERS <stream> <stream-group>", kTimed, 3},
      },
      {
          {"stream", {"XRANGE", "-", "+"}},
          {"stream", {"XPENDING", "g1", "-", "+", "1000"}, kTimed},
          {"stream", {"XPENDING", "g2", "-", "+", "1000"}, kTimed},
      },
  };
}

}  // namespace mayfly::test
