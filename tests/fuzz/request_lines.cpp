#include "fuzz/request_lines.hpp"

#include <ranges>

#include "conf/statement.hpp"
#include "protocol/words.hpp"

namespace mayfly::test {

std::vector<Request> parse_lines(std::string_view input) {
  std::vector<Request> requests;
  for (const auto line : std::views::split(input, '\n')) {
    std::optional<Request> words = split_words(std::string_view(line));
    if (words && !words->empty()) requests.push_back(std::move(*words));
  }
  return requests;
}

std::string format_lines(std::span<const Request> requests) {
  std::string text;
  for (const Request& request : requests) {
    std::string line;
    append_clause(line, request);
    text += line + '\n';
  }
  return text;
}

void mutate_request(Request& request, Dice& dice) {
  const auto word = request.begin() + 1 + static_cast<ptrdiff_t>(dice.below(request.size()));
  if (word == request.end() || dice.one_in(8)) {
    request.insert(word, std::string(pick(dice, request)));
    return;
  }
  switch (dice.below(8)) {
    case 0: request.erase(word); break;
    case 1: *word = pick(dice, request); break;
    case 2: *word = random_double(dice); break;
    case 3: *word = random_integer(dice); break;
    default: *word = mutate_bytes(std::move(*word));
  }
}

std::string mutate_lines(std::string_view input, Dice& dice, Request (*invent)(Dice&),
                         void (*mutate)(Request&, Dice&)) {
  constexpr size_t kMaxLines = 48;
  std::vector<Request> requests = parse_lines(input);
  const auto line = requests.begin() + static_cast<ptrdiff_t>(dice.below(requests.size() + 1));
  if (line == requests.end() || dice.one_in(3)) {
    requests.insert(line, invent(dice));
  } else if (requests.size() > kMaxLines || dice.one_in(8)) {
    requests.erase(line);
  } else if (dice.one_in(8)) {
    requests.push_back(*line);
  } else {
    mutate(*line, dice);
  }
  return format_lines(requests);
}

}  // namespace mayfly::test
