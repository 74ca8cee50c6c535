#include "support/workload/family.hpp"

namespace mayfly::test {
namespace {

using namespace std::string_literals;

std::string header(char form) {
  return "HYLL"s + form + std::string(10, '\0') + '\x80';
}

// Valid runs of every kind, not always the shortest. The size is often near the limit of 3,000.
std::string sparse_sketch(Dice& dice) {
  std::string sketch = header(1);
  const std::size_t size = dice.one_in(2) ? 2900 + dice.below(150) : dice.below(3000);
  std::size_t left = 16384;
  while (sketch.size() < size && left > 300) {
    const std::size_t length = 1 + dice.below(dice.one_in(100) ? 256 : 4);
    if (length > 4) {
      sketch += {'\x40', static_cast<char>(length - 1)};
    } else {
      sketch += static_cast<char>((dice.one_in(3) ? 0 : 0x80 | dice.below(2) << 2) | (length - 1));
    }
    left -= length;
  }
  return sketch + static_cast<char>(0x40 | (left - 1) >> 8) + static_cast<char>(left - 1);
}

std::string dense_sketch(Dice& dice) {
  std::string sketch = header(0);
  const std::size_t mask = dice.one_in(4) ? 0xff : 0x41;
  while (sketch.size() < 12304) sketch += static_cast<char>(dice.below(256) & mask);
  return sketch;
}

void define_hyperloglog_symbols(Grammar& grammar) {
  grammar.define("own-sketch", one_of({"hll:1", "hll:2", "hll:3", "hll:4", "hll:5"}));
  grammar.define("sketch", "<own-sketch> | <own-sketch> | ~<key>");
  grammar.define("visitor", text_of("abcdefgh\0\xff"s, 0, 20));
  grammar.define("visitors", "(<visitor>...)...");
  grammar.define("sparse-sketch", sparse_sketch);
  grammar.define("dense-sketch", dense_sketch);

  // Redis keeps the elements that came before it met corruption, so these get one at a time.
  grammar.define("broken-sketch",
                 one_of({"HYLL", header(0), header(1), header(2) + "\x7f\xff",
                         header(1) + "\x7f\xfe", header(1) + "\x5f\xff", header(1) + "\x7f\xff\x80",
                         header(1) + "\x7f\xfd\x83", header(1) + "\x7f\xff\x7f\xff"}));
}

}  // namespace

Family hyperloglog_family(Grammar& grammar) {
  define_hyperloglog_symbols(grammar);
  std::vector<Rule> rules{
      {"PFADD <sketch> [<visitors> | (<visitors>...)...]", identical, 40},
      {"PFCOUNT (<sketch> | <sketch>...)", identical, 20},
      {"PFMERGE <sketch> [<sketch> | <sketch>...]"},
      {"SET <own-sketch> (<sparse-sketch> | ~<dense-sketch>)", identical, 5},
      {"GET <own-sketch>"},
      {"DEL <own-sketch>..."},
      {"SET hll:broken <broken-sketch> ; "
       "(PFADD hll:broken a | PFCOUNT hll:broken [<sketch>] | PFMERGE <sketch> hll:broken)",
       identical, 5},
  };
  return {std::move(rules), {}};
}

}  // namespace mayfly::test
