#include "support/workload/grammar.hpp"

#include <cctype>
#include <stdexcept>

namespace mayfly::test {
namespace {

using Production = Grammar::Production;
using Productions = std::vector<Production>;
using Requests = std::vector<Request>;

Production argument(Terminal terminal) {
  return [terminal = std::move(terminal)](Dice& dice, Requests& requests) {
    requests.back().push_back(terminal(dice));
  };
}

Production keyword(std::string_view word) {
  return argument([word = std::string(word)](Dice& dice) {
    std::string spelling = word;
    if (!dice.one_in(4)) return spelling;
    for (char& letter : spelling) {
      if (!dice.one_in(4)) letter = static_cast<char>(std::tolower(letter));
    }
    return spelling;
  });
}

Production repeated(Production item, bool counted) {
  return [item = std::move(item), counted](Dice& dice, Requests& requests) {
    const std::size_t count = 1 + dice.below(4);
    if (counted) requests.back().push_back(std::to_string(count));
    for (std::size_t i = 0; i < count; ++i) item(dice, requests);
  };
}

Production optional(Production item) {
  return [item = std::move(item)](Dice& dice, Requests& requests) {
    if (dice.one_in(2)) item(dice, requests);
  };
}

Production options(Productions groups) {
  return [groups = std::move(groups)](Dice& dice, Requests& requests) {
    std::vector<std::size_t> chosen;
    const auto choose = [&](std::size_t group) {
      chosen.insert(chosen.begin() + static_cast<int>(dice.below(chosen.size() + 1)), group);
    };
    for (std::size_t group = 0; group < groups.size(); ++group) {
      if (dice.one_in(2)) choose(group);
    }
    if (dice.one_in(6)) choose(dice.below(groups.size()));
    for (const std::size_t group : chosen) groups[group](dice, requests);
  };
}

// Recursive descent, from the loosest binding to the tightest: choice, sequence, item.
class Parser {
 public:
  Parser(std::string_view syntax, const std::map<std::string, Production, std::less<>>& symbols)
      : rest_(syntax), symbols_(symbols) {}

  Production parse() {
    Production whole = choice();
    if (!rest_.empty()) fail();
    return whole;
  }

 private:
  Production choice() {
    constexpr std::size_t kUsualWeight = 8;
    Productions alternatives;
    std::vector<std::size_t> tickets;
    do {
      tickets.insert(tickets.end(), accept("~") ? 1 : kUsualWeight, alternatives.size());
      alternatives.push_back(sequence());
    } while (accept("|"));
    return [alternatives, tickets](Dice& dice, Requests& requests) {
      alternatives[tickets[dice.below(tickets.size())]](dice, requests);
    };
  }

  Production sequence() {
    Productions items;
    do {
      Production next = item();
      items.push_back(accept("...") ? repeated(std::move(next), false) : std::move(next));
    } while (rest_.find_first_of(")]}|,") != 0 && !rest_.empty());
    return [items](Dice& dice, Requests& requests) {
      for (const Production& each : items) each(dice, requests);
    };
  }

  Production item() {
    if (accept(";")) return [](Dice&, Requests& requests) { requests.emplace_back(); };
    if (accept("#")) return repeated(item(), true);
    if (accept("(")) return closed_by(")", choice());
    if (accept("[")) return closed_by("]", optional(choice()));
    if (accept("{")) {
      Productions groups{choice()};
      while (accept(",")) groups.push_back(choice());
      return closed_by("}", options(std::move(groups)));
    }
    if (accept("<")) {
      const auto symbol = symbols_.find(word());
      if (symbol == symbols_.end()) fail();
      return closed_by(">", symbol->second);
    }
    return keyword(word());
  }

  std::string_view word() {
    const std::string_view found = rest_.substr(0, rest_.find_first_of(" ()[]{}<>|,;"));
    if (found.empty()) fail();
    rest_.remove_prefix(found.size());
    return found;
  }

  Production closed_by(std::string_view bracket, Production inside) {
    if (!accept(bracket)) fail();
    return inside;
  }

  bool accept(std::string_view token) {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  [[noreturn]] void fail() const {
    throw std::logic_error("bad grammar before '" + std::string(rest_) + "'");
  }

  std::string_view rest_;
  const std::map<std::string, Production, std::less<>>& symbols_;
};

}  // namespace

Terminal one_of(std::vector<std::string> words) {
  return [words = std::move(words)](Dice& dice) { return words[dice.below(words.size())]; };
}

Terminal between(std::int64_t least, std::int64_t most) {
  return [=](Dice& dice) {
    return std::to_string(least + static_cast<std::int64_t>(dice.below(most - least + 1)));
  };
}

Terminal text_of(std::string alphabet, std::size_t shortest, std::size_t longest) {
  return [=, alphabet = std::move(alphabet)](Dice& dice) {
    std::string text(shortest + dice.below(longest - shortest + 1), '\0');
    for (char& byte : text) byte = alphabet[dice.below(alphabet.size())];
    return text;
  };
}

void Grammar::define(const std::string& symbol, std::string_view syntax) {
  add(symbol, compile(syntax));
}

void Grammar::define(const std::string& symbol, Terminal terminal) {
  add(symbol, argument(std::move(terminal)));
}

Production Grammar::compile(std::string_view syntax) const {
  return Parser(syntax, symbols_).parse();
}

void Grammar::add(const std::string& symbol, Production production) {
  if (!symbols_.emplace(symbol, std::move(production)).second) {
    throw std::logic_error("the symbol " + symbol + " is defined twice");
  }
}

}  // namespace mayfly::test
