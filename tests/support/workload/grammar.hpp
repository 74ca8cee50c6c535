#pragma once

// Random requests are described the way that a manual describes commands:
//
//   WORD            itself; capitals are sometimes sent in another letter case
//   <name>          a symbol, defined by more grammar or by a function
//   (a | b | ~c)    one of the alternatives; one marked with ~ is rare
//   [a | b]         the same, or nothing
//   {a | b, c}      options: some of the groups, in any order, and now and then one of them twice,
//                   which makes repeated and conflicting options
//   a...            one to four of a
//   #a              the same, preceded by how many
//   a ; b           two requests

#include <cstdint>
#include <functional>
#include <map>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "support/resp_value.hpp"

namespace mayfly::test {

// The source of every choice. It uses none of the standard distributions, whose results vary
// between libraries, so a seed means the same everywhere.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  std::size_t below(std::size_t limit) { return engine_() % limit; }
  bool one_in(std::size_t odds) { return below(odds) == 0; }

 private:
  std::mt19937_64 engine_;
};

// Makes one argument.
using Terminal = std::function<std::string(Dice&)>;

Terminal one_of(std::vector<std::string> words);
Terminal between(std::int64_t least, std::int64_t most);
Terminal text_of(std::string alphabet, std::size_t shortest, std::size_t longest);

class Grammar {
 public:
  // Appends arguments to the last request, and may start further requests.
  using Production = std::function<void(Dice&, std::vector<Request>&)>;

  // A symbol has to be defined before it is used. Mistakes throw std::logic_error.
  void define(const std::string& symbol, std::string_view syntax);
  void define(const std::string& symbol, Terminal terminal);
  Production compile(std::string_view syntax) const;

 private:
  void add(const std::string& symbol, Production production);

  std::map<std::string, Production, std::less<>> symbols_;
};

}  // namespace mayfly::test
