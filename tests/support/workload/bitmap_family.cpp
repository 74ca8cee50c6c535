#include "protocol/ascii.hpp"
#include "support/workload/family.hpp"

namespace mayfly::test {
namespace {

using namespace std::string_literals;

void define_bitmap_symbols(Grammar& grammar) {
  grammar.define("own-bitmap", one_of({"bits:1", "bits:2", "bits:3", "bits:4"}));
  grammar.define("bitmap", "<own-bitmap> | ~<key> | ~<key>");
  grammar.define("bit", "0 | 1 | ~2 | ~-1 | ~<not-integer>");

  // Long runs of one bit, which searches skip in blocks.
  grammar.define("zeros", text_of("\0"s, 0, 700));
  grammar.define("ones", text_of("\xff", 0, 700));

  // Offsets are modest or past the limit of 512 MB.
  grammar.define("near-bit", between(0, 200));
  grammar.define("far-bit", between(0, 50'000));
  grammar.define("bit-offset",
                 "<near-bit> | <near-bit> | ~<far-bit> | ~<far-bit> | ~<integer> | ~4294967296");
  grammar.define("spread-index", between(-800, 800));
  grammar.define("bit-index", "<integer> | <spread-index> | ~<far-bit>");
  grammar.define("bit-unit", "BYTE | BIT");

  grammar.define("any-field-type", [](Dice& dice) {
    return (dice.one_in(2) ? "i" : "u") + std::to_string(1 + dice.below(64));
  });
  grammar.define("bad-field-type", one_of({"", "i", "u0", "i65", "I8", "u08", "i-1", "8"}));
  grammar.define("field-type",
                 "<any-field-type> | <any-field-type> | u4 | i4 | i64 | u63 | ~<bad-field-type>");
  grammar.define("field-slot", one_of({"#0", "#1", "#2", "#7", "#30", "#-1", "#", "#4294967296"}));
  grammar.define("bit-field", "<field-type> (<bit-offset> | 0 | <field-slot>)");
  grammar.define("field-value", "<integer> | <spread-index> | ~<extreme>");
  grammar.define("field-write",
                 "[OVERFLOW (WRAP | SAT | FAIL | ~NONE)] (SET | INCRBY) <bit-field> <field-value>");
}

// Redis 8.8 saturates a narrow signed field upwards when it is set to about -2^63.
bool saturates_lowest_integer(const Request& request) {
  bool saturates = false;
  for (std::size_t i = 3; i < request.size(); ++i) {
    saturates |= uppercase(request[i]) == "SAT";
    if (saturates && uppercase(request[i - 3]) == "SET" && request[i].starts_with("-922")) {
      return true;
    }
  }
  return false;
}

}  // namespace

Family bitmap_family(Grammar& grammar) {
  define_bitmap_symbols(grammar);
  std::vector<Rule> rules{
      {"SET <own-bitmap> (<text> | <zeros> | <ones>)"},
      {"SETBIT <bitmap> <bit-offset> <bit>", identical, 20},
      {"GETBIT <bitmap> <bit-offset>"},
      {"BITCOUNT <bitmap> [<bit-index> <bit-index> [<bit-unit>]]", identical, 20},
      {"BITPOS <bitmap> <bit> [<bit-index> [<bit-index> [<bit-unit>]]]", identical, 20},
      {"BITOP (AND | OR | XOR | ONE | DIFF | DIFF1 | ANDOR | ~NOT | ~NAND) <bitmap> <bitmap>...",
       identical, 20},
      {"BITOP NOT <bitmap> <bitmap>", identical, 3},
      {"BITFIELD <bitmap> (GET <bit-field> | <field-write> | <field-write>)...", identical, 40,
       saturates_lowest_integer},
      {"BITFIELD_RO <bitmap> (GET <bit-field> | ~<field-write>)..."},
  };
  return {std::move(rules), {}};
}

}  // namespace mayfly::test
