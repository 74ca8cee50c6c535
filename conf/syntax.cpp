#include "conf/syntax.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <optional>

#include <fmt/format.h>

#include "conf/config_error.hpp"
#include "protocol/ascii.hpp"
#include "protocol/numbers.hpp"
#include "protocol/words.hpp"

namespace mayfly {
namespace {

constexpr size_t kMaxAddresses = 16;
constexpr size_t kMaxSavePoints = 256;
constexpr int64_t kMaxFileMode = 0777;
constexpr int64_t kMaxOomScore = 2000;

// In the order that CONFIG GET shows them. "A" stands for all of the first group.
constexpr std::string_view kOrdinaryEvents = "g$lshzxetda";
constexpr std::string_view kEventLetters = "g$lshzxetdnocaKEmSTIV";

struct ClientClass {
  std::string_view name;
  OutputBufferLimit OutputBufferLimits::* limit;
};
constexpr std::array<ClientClass, 3> kClientClasses{{{"normal", &OutputBufferLimits::normal},
                                                     {"slave", &OutputBufferLimits::replica},
                                                     {"pubsub", &OutputBufferLimits::pubsub}}};

// All of `text` as a number, in the notation that `format` gives std::from_chars.
template <typename Number>
std::optional<Number> parse_whole(std::string_view text, auto... format) {
  Number number{};
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number, format...);
  if (error != std::errc{} || stop != end) return std::nullopt;
  return number;
}

std::optional<int64_t> integer_between(std::string_view word, int64_t minimum, int64_t maximum) {
  const auto number = parse_integer(word);
  return number && *number >= minimum && *number <= maximum ? number : std::nullopt;
}

int64_t require_integer(std::string_view word) {
  const auto number = parse_integer(word);
  if (!number) throw ConfigError("argument couldn't be parsed into an integer");
  return *number;
}

int64_t require_between(int64_t number, int64_t minimum, int64_t maximum) {
  if (number >= minimum && number <= maximum) return number;
  throw ConfigError(fmt::format("argument must be between {} and {} inclusive", minimum, maximum));
}

// A bare prefix is a power of 1000; with "b", "i" or "ib" after it, a power of 1024.
std::optional<int64_t> bytes_in_unit(std::string_view unit) {
  if (unit.empty() || unit == "b") return 1;
  const size_t power = std::string_view("kmgt").find(unit.front());
  const std::string_view suffix = unit.substr(1);
  const bool binary = suffix == "b" || suffix == "i" || suffix == "ib";
  if (power == std::string_view::npos || (!binary && !suffix.empty())) return std::nullopt;
  int64_t bytes = 1;
  for (size_t step = 0; step <= power; ++step) bytes *= binary ? 1024 : 1000;
  return bytes;
}

// Exact, and rounded down to a byte. A fraction needs a unit, since "1.000" may mean a thousand.
std::optional<int64_t> parse_size(std::string_view word) {
  if (word.empty()) return 0;
  const std::string_view number = word.substr(0, word.find_first_not_of("0123456789."));
  const auto unit = bytes_in_unit(lowercase(word.substr(number.size())));
  const size_t point = std::min(number.find('.'), number.size());
  const auto whole = parse_whole<int64_t>(number.substr(0, point));
  if (!unit || !whole || (point < number.size() && *unit == 1)) return std::nullopt;
  int64_t fraction = 0;
  for (size_t end = number.size(); end > point + 1; --end) {
    if (!is_digit(number[end - 1])) return std::nullopt;
    fraction = (fraction + (number[end - 1] - '0') * *unit) / 10;
  }
  if (*whole > (kMaxInt64 - fraction) / *unit) return std::nullopt;
  return *whole * *unit + fraction;
}

// Classes that `words` does not name keep their limits.
void update_limits(std::span<const std::string_view> words, OutputBufferLimits& limits) {
  if (words.size() % 4 != 0) {
    throw ConfigError("Wrong number of arguments in buffer limit configuration.");
  }
  for (; !words.empty(); words = words.subspan(4)) {
    const std::string name =
        equals_ignoring_case(words[0], "replica") ? "slave" : lowercase(words[0]);
    const auto* const found = std::ranges::find(kClientClasses, name, &ClientClass::name);
    if (found == kClientClasses.end()) {
      throw ConfigError("Invalid client class specified in buffer limit configuration.");
    }
    const auto hard = parse_size(words[1]);
    const auto soft = parse_size(words[2]);
    const auto seconds = integer_between(words[3], 0, kMaxInt32);
    if (!hard || !soft || !seconds) {
      throw ConfigError(
          "Error in hard, soft or soft_seconds setting in buffer limit configuration.");
    }
    limits.*found->limit = {*hard, *soft, std::chrono::seconds(*seconds)};
  }
}

std::vector<double> parse_percentiles(std::span<const std::string_view> words) {
  std::vector<double> percentiles;
  for (const std::string_view word : words) {
    const auto percentile = parse_whole<double>(word);
    if (!percentile || std::isnan(*percentile)) {
      throw ConfigError("Invalid latency-tracking-info-percentiles parameters");
    }
    if (*percentile < 0 || *percentile > 100) {
      throw ConfigError(
          "latency-tracking-info-percentiles parameters should sit between [0.0,100.0]");
    }
    percentiles.push_back(*percentile);
  }
  return percentiles;
}

void append_word(std::string& text, std::string_view word) {
  if (!text.empty()) text += ' ';
  text += word;
}

}  // namespace

std::vector<std::string_view> split_at_spaces(std::string_view text) {
  std::vector<std::string_view> words;
  while (!text.empty()) {
    const size_t size = std::ranges::find_if(text, is_space) - text.begin();
    if (size > 0) words.push_back(text.substr(0, size));
    text.remove_prefix(std::max<size_t>(size, 1));
  }
  return words;
}

std::string join(std::span<const std::string_view> words, std::string_view separator) {
  std::string text;
  for (size_t index = 0; index < words.size(); ++index) {
    if (index > 0) text += separator;
    text += words[index];
  }
  return text;
}

std::vector<Name> split_names(std::string_view names) {
  std::vector<Name> result;
  for (const std::string_view word : split_at_spaces(names)) {
    const bool listed = !word.starts_with('~');
    result.push_back({word.substr(listed ? 0 : 1), listed});
  }
  return result;
}

std::vector<std::string_view> listed_names(std::string_view names) {
  std::vector<std::string_view> words = split_at_spaces(names);
  std::erase_if(words, [](std::string_view word) { return word.starts_with('~'); });
  return words;
}

size_t choice_index(std::string_view word, const Syntax& syntax) {
  const std::vector<Name> choices = split_names(syntax.choices);
  for (size_t index = 0; index < choices.size(); ++index) {
    if (equals_ignoring_case(word, choices[index].text)) return index;
  }
  throw ConfigError("argument(s) must be one of the following: " +
                    join(listed_names(syntax.choices), ", "));
}

std::string read_text(const ValueInput& input) {
  return join(input.words);
}

std::string read_yes_no(const ValueInput& input) {
  std::string word = lowercase(input.words[0]);
  if (word != "yes" && word != "no") throw ConfigError("argument must be 'yes' or 'no'");
  return word;
}

std::string read_integer(const ValueInput& input) {
  const int64_t number = require_integer(input.words[0]);
  return std::to_string(require_between(number, input.syntax.minimum, input.syntax.maximum));
}

std::string read_clamped_integer(const ValueInput& input) {
  const Syntax& syntax = input.syntax;
  const int64_t given = require_between(require_integer(input.words[0]), 0, kMaxInt32);
  const int64_t used = std::clamp(given, syntax.minimum, syntax.maximum);
  if (used != given) {
    input.warning = fmt::format("{} is outside {} to {}, so {} is used", given, syntax.minimum,
                                syntax.maximum, used);
  }
  return std::to_string(used);
}

std::string read_octal(const ValueInput& input) {
  const auto mode = parse_whole<int64_t>(input.words[0], input.syntax.radix);
  if (!mode) throw ConfigError("argument couldn't be parsed as an octal number");
  if (*mode < 0 || *mode > kMaxFileMode) {
    throw ConfigError("argument must be between 0 and 777 inclusive");
  }
  return to_text(*mode, input.syntax);
}

std::string read_size(const ValueInput& input) {
  const auto bytes = parse_size(input.words[0]);
  if (!bytes) throw ConfigError("argument must be a memory value");
  return std::to_string(require_between(*bytes, input.syntax.minimum, input.syntax.maximum));
}

std::string read_size_or_percent(const ValueInput& input) {
  const std::string_view word = input.words[0];
  const bool percent = word.ends_with('%');
  const auto number =
      percent ? integer_between(word.substr(0, word.size() - 1), 0, kMaxInt64) : parse_size(word);
  if (!number) throw ConfigError("argument must be a memory or percent value");
  if (!percent || *number == 0) return std::to_string(*number);
  if (*number > 100) throw ConfigError("percentage argument must be less or equal to 100");
  return std::string(word);
}

std::string read_choice(const ValueInput& input) {
  const size_t index = choice_index(input.words[0], input.syntax);
  return std::string(split_names(input.syntax.choices)[index].text);
}

std::string read_choices(const ValueInput& input) {
  if (input.words.empty()) throw ConfigError("wrong number of arguments");
  const std::vector<Name> choices = split_names(input.syntax.choices);
  std::vector<bool> chosen(choices.size());
  for (const std::string_view word : input.words) chosen[choice_index(word, input.syntax)] = true;
  std::string text;
  for (size_t index = 0; index < choices.size(); ++index) {
    if (chosen[index]) append_word(text, choices[index].text);
  }
  return text;
}

// Redis changes directory as it reads each `dir`, so a relative one starts from the one before.
std::string read_directory(const ValueInput& input) {
  namespace fs = std::filesystem;
  if (input.words[0].empty()) throw ConfigError("dir can't be empty");
  std::error_code error;
  const fs::path path = fs::canonical(fs::path(input.current) / input.words[0], error);
  if (!error && !fs::is_directory(path, error)) error = make_error_code(std::errc::not_a_directory);
  if (error) throw ConfigError(fmt::format("{}: {}", error.message(), quote(input.words[0])));
  return path;
}

std::string read_file_name(const ValueInput& input) {
  const std::string_view name = input.words[0];
  if (name.empty() || name == "." || name == ".." || name.contains('/')) {
    throw ConfigError("argument must be a plain name, not empty and not a path");
  }
  return std::string(name);
}

std::string read_addresses(const ValueInput& input) {
  if (input.words.size() > kMaxAddresses) throw ConfigError("Too many bind addresses specified.");
  return join(input.words);
}

std::string read_buffer_limits(const ValueInput& input) {
  OutputBufferLimits limits;
  from_text(input.current, input.syntax, limits);
  update_limits(input.words, limits);
  return to_text(limits, input.syntax);
}

std::string read_percentiles(const ValueInput& input) {
  return to_text(parse_percentiles(input.words), input.syntax);
}

std::string read_save_points(const ValueInput& input) {
  bool valid = input.words.size() % 2 == 0;
  for (size_t index = 0; valid && index < input.words.size(); index += 2) {
    valid = integer_between(input.words[index], 1, kMaxInt64) &&
            integer_between(input.words[index + 1], 0, kMaxInt32);
  }
  if (!valid) throw ConfigError("Invalid save parameters");
  if (input.words.size() > 2 * kMaxSavePoints) {
    throw ConfigError(fmt::format("there may be {} save points at most", kMaxSavePoints));
  }
  return join(input.words);
}

std::string read_expire_rules(const ValueInput& input) {
  return format_expire_rules(parse_expire_rules(input.words[0]));
}

std::string read_event_classes(const ValueInput& input) {
  const std::string_view given = input.words[0];
  const auto known = [](char letter) { return letter == 'A' || kEventLetters.contains(letter); };
  if (!std::ranges::all_of(given, known)) {
    throw ConfigError("Invalid event class character. Use 'Ag$lshzxeKEtmdnocaSTIV'.");
  }
  const auto is_given = [&](char letter) { return given.contains(letter); };
  const bool all = is_given('A') || std::ranges::all_of(kOrdinaryEvents, is_given);
  std::string classes = all ? "A" : "";
  for (const char letter : kEventLetters) {
    // Unlike Redis, this keeps the classes that "A" does not cover, so that REWRITE loses none.
    if (is_given(letter) && !(all && kOrdinaryEvents.contains(letter))) classes += letter;
  }
  if (!classes.empty() && !sends_events(classes)) {
    input.warning = "no event will be sent: that takes K or E, and a class of events";
  }
  return classes;
}

bool sends_events(std::string_view classes) {
  constexpr std::string_view kChannels = "KESTIV";
  return classes.find_first_of(kChannels) != std::string_view::npos &&
         classes.find_first_not_of(kChannels) != std::string_view::npos;
}

std::string read_primary(const ValueInput& input) {
  if (input.words.empty()) return "";
  if (input.words.size() != 2) throw ConfigError("wrong number of arguments");
  std::string text = join(input.words);
  if (equals_ignoring_case(text, "no one")) return "";
  if (!integer_between(input.words[1], kPort.minimum, kPort.maximum)) {
    throw ConfigError("Invalid master port");
  }
  return text;
}

std::string read_oom_scores(const ValueInput& input) {
  if (input.words.size() != 3) throw ConfigError("wrong number of arguments");
  for (const std::string_view word : input.words) {
    if (!integer_between(word, -kMaxOomScore, kMaxOomScore)) {
      throw ConfigError("Invalid oom-score-adj-values, elements must be between -2000 and 2000.");
    }
  }
  return join(input.words);
}

void from_text(std::string_view text, const Syntax& /*syntax*/, bool& field) {
  field = text == "yes";
}

void from_text(std::string_view text, const Syntax& syntax, int64_t& field) {
  field = parse_whole<int64_t>(text, syntax.radix).value();
}

void from_text(std::string_view text, const Syntax& /*syntax*/, std::string& field) {
  field = text;
}

void from_text(std::string_view text, const Syntax& /*syntax*/, std::vector<std::string>& field) {
  const std::vector<std::string_view> words = split_at_spaces(text);
  field.assign(words.begin(), words.end());
}

void from_text(std::string_view text, const Syntax& /*syntax*/, std::vector<double>& field) {
  field = parse_percentiles(split_at_spaces(text));
}

void from_text(std::string_view text, const Syntax& /*syntax*/, OutputBufferLimits& field) {
  update_limits(split_at_spaces(text), field);
}

void from_text(std::string_view text, const Syntax& /*syntax*/, std::vector<SavePoint>& field) {
  const std::vector<std::string_view> words = split_at_spaces(text);
  field.clear();
  for (size_t index = 0; index < words.size(); index += 2) {
    field.push_back({std::chrono::seconds(require_integer(words[index])),
                     static_cast<uint64_t>(require_integer(words[index + 1]))});
  }
}

std::string to_text(const std::vector<SavePoint>& field, const Syntax& /*syntax*/) {
  std::string text;
  for (const auto& [age, changes] : field)
    append_word(text, fmt::format("{} {}", age.count(), changes));
  return text;
}

std::string to_text(bool field, const Syntax& /*syntax*/) {
  return field ? "yes" : "no";
}

std::string to_text(int64_t field, const Syntax& syntax) {
  return syntax.radix == 8 ? fmt::format("{:o}", field) : std::to_string(field);
}

std::string to_text(const std::string& field, const Syntax& /*syntax*/) {
  return field;
}

std::string to_text(const std::vector<std::string>& field, const Syntax& /*syntax*/) {
  return join(std::vector<std::string_view>(std::from_range, field));
}

std::string to_text(const std::vector<double>& field, const Syntax& /*syntax*/) {
  std::string text;
  for (const double number : field) {
    std::string digits = fmt::format("{:f}", number);
    digits.erase(digits.find_last_not_of('0') + 1);
    if (digits.ends_with('.')) digits.pop_back();
    append_word(text, digits);
  }
  return text;
}

std::string to_text(const OutputBufferLimits& field, const Syntax& /*syntax*/) {
  std::string text;
  for (const auto& [name, member] : kClientClasses) {
    const OutputBufferLimit& limit = field.*member;
    append_word(text, fmt::format("{} {} {} {}", name, limit.hard_bytes, limit.soft_bytes,
                                  limit.soft_duration.count()));
  }
  return text;
}

void from_text(std::string_view text, const Syntax& /*syntax*/, std::vector<ExpireRule>& field) {
  field = parse_expire_rules(text);
}

std::string to_text(const std::vector<ExpireRule>& field, const Syntax& /*syntax*/) {
  return format_expire_rules(field);
}

}  // namespace mayfly
