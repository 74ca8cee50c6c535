// The kinds of value that directives take.
//
// Whatever its source, a value is checked once and reduced to its canonical text, which is what
// CONFIG GET shows: "1KB" becomes "1024". Two values are equal when these texts are. A field of
// Settings is filled from the canonical text, and so cannot disagree with it.
#pragma once

#include <chrono>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "conf/settings.hpp"

namespace mayfly {

enum class WordShape {
  Word,
  List,         // any number of words, which may also come as one quoted word
  GrowingList,  // a list to which each line of a file adds, until an empty one clears it
  Clauses,      // the same, but each line stays apart: see split_clauses()
};

struct Syntax;

struct ValueInput {
  const Syntax& syntax;
  std::span<const std::string_view> words;  // exactly one, unless it is a list
  std::string_view current;                 // the canonical value that this one replaces
  std::string& warning;                     // set if the value will not do what it seems to
};

struct Syntax {
  // Returns the canonical text, or throws ConfigError with the cause in Redis's words.
  std::string (*read)(const ValueInput&);
  std::string_view form;  // for the reference
  WordShape shape = WordShape::Word;
  std::string_view choices;  // a list of names, in the order of the field's enumerators
  int64_t minimum = 0;
  int64_t maximum = 0;
  int radix = 10;
  std::string_view spelling_of_empty;  // in a file, if that is not ""
};

// In a space-separated list of names, "~" marks one that is accepted but never listed.
struct Name {
  std::string_view text;
  bool listed;
};
std::vector<Name> split_names(std::string_view names);
std::vector<std::string_view> listed_names(std::string_view names);

std::vector<std::string_view> split_at_spaces(std::string_view text);
std::string join(std::span<const std::string_view> words, std::string_view separator = " ");

std::string read_text(const ValueInput& input);
std::string read_yes_no(const ValueInput& input);
std::string read_integer(const ValueInput& input);
std::string read_clamped_integer(const ValueInput& input);
std::string read_octal(const ValueInput& input);
std::string read_size(const ValueInput& input);
std::string read_size_or_percent(const ValueInput& input);
std::string read_choice(const ValueInput& input);
std::string read_choices(const ValueInput& input);
std::string read_directory(const ValueInput& input);
std::string read_file_name(const ValueInput& input);
std::string read_addresses(const ValueInput& input);
std::string read_buffer_limits(const ValueInput& input);
std::string read_percentiles(const ValueInput& input);
std::string read_save_points(const ValueInput& input);
std::string read_expire_rules(const ValueInput& input);
std::string read_event_classes(const ValueInput& input);
std::string read_primary(const ValueInput& input);
std::string read_oom_scores(const ValueInput& input);

constexpr int64_t kMaxInt32 = std::numeric_limits<int32_t>::max();
constexpr int64_t kMaxInt64 = std::numeric_limits<int64_t>::max();

constexpr Syntax integer(int64_t minimum = 0, int64_t maximum = kMaxInt64) {
  return {.read = read_integer, .form = "integer", .minimum = minimum, .maximum = maximum};
}

constexpr Syntax int32(int64_t minimum = 0) {
  return integer(minimum, kMaxInt32);
}

// A number outside the range becomes the nearest one inside it.
constexpr Syntax clamped_integer(int64_t minimum, int64_t maximum) {
  return {.read = read_clamped_integer, .form = "integer", .minimum = minimum, .maximum = maximum};
}

constexpr Syntax byte_size(int64_t minimum = 0, int64_t maximum = kMaxInt64) {
  return {.read = read_size, .form = "size", .minimum = minimum, .maximum = maximum};
}

constexpr Syntax one_of(std::string_view choices) {
  return {.read = read_choice, .form = "one of", .choices = choices};
}

constexpr Syntax some_of(std::string_view choices) {
  return {.read = read_choices, .form = "any of", .shape = WordShape::List, .choices = choices};
}

constexpr Syntax kText{read_text, "text"};
constexpr Syntax kWords{read_text, "words", WordShape::List};
constexpr Syntax kYesNo{read_yes_no, "yes or no"};
constexpr Syntax kPort = integer(0, 65535);
constexpr Syntax kFileMode{.read = read_octal, .form = "octal mode", .radix = 8};
constexpr Syntax kSizeOrPercent{read_size_or_percent, "size or percentage"};
constexpr Syntax kDirectory{read_directory, "directory"};
constexpr Syntax kFileName{read_file_name, "file name"};
constexpr Syntax kAddresses{read_addresses, "up to 16 addresses", WordShape::List};
constexpr Syntax kBufferLimits{read_buffer_limits, "class, hard size, soft size, seconds",
                               WordShape::List};
constexpr Syntax kPercentiles{read_percentiles, "percentiles", WordShape::List};
constexpr Syntax kSavePoints{read_save_points, "pairs of seconds and changes",
                             WordShape::GrowingList};
constexpr Syntax kExpireRules{read_expire_rules, "pattern and options", WordShape::Clauses};
constexpr Syntax kEventClasses{read_event_classes, "event classes"};
constexpr Syntax kPrimary{.read = read_primary,
                          .form = "host and port",
                          .shape = WordShape::List,
                          .spelling_of_empty = "no one"};
constexpr Syntax kOomScores{read_oom_scores, "three integers", WordShape::List};

// Whether canonical event classes ask for at least one kind of event on at least one channel.
bool sends_events(std::string_view classes);

// From canonical text to each type of field in Settings, and back.

void from_text(std::string_view text, const Syntax& syntax, bool& field);
void from_text(std::string_view text, const Syntax& syntax, int64_t& field);
void from_text(std::string_view text, const Syntax& syntax, std::string& field);
void from_text(std::string_view text, const Syntax& syntax, std::vector<std::string>& field);
void from_text(std::string_view text, const Syntax& syntax, std::vector<double>& field);
void from_text(std::string_view text, const Syntax& syntax, OutputBufferLimits& field);
void from_text(std::string_view text, const Syntax& syntax, std::vector<SavePoint>& field);
void from_text(std::string_view text, const Syntax& syntax, std::vector<ExpireRule>& field);

std::string to_text(bool field, const Syntax& syntax);
std::string to_text(int64_t field, const Syntax& syntax);
std::string to_text(const std::string& field, const Syntax& syntax);
std::string to_text(const std::vector<std::string>& field, const Syntax& syntax);
std::string to_text(const std::vector<double>& field, const Syntax& syntax);
std::string to_text(const OutputBufferLimits& field, const Syntax& syntax);
std::string to_text(const std::vector<SavePoint>& field, const Syntax& syntax);
std::string to_text(const std::vector<ExpireRule>& field, const Syntax& syntax);

template <typename Period>
void from_text(std::string_view text, const Syntax& syntax,
               std::chrono::duration<int64_t, Period>& field) {
  int64_t count = 0;
  from_text(text, syntax, count);
  field = std::chrono::duration<int64_t, Period>(count);
}

template <typename Period>
std::string to_text(std::chrono::duration<int64_t, Period> field, const Syntax& syntax) {
  return to_text(field.count(), syntax);
}

// The position of `word` among the choices. Throws ConfigError if it is none of them.
size_t choice_index(std::string_view word, const Syntax& syntax);

template <typename Enum>
  requires std::is_enum_v<Enum>
void from_text(std::string_view text, const Syntax& syntax, Enum& field) {
  field = static_cast<Enum>(choice_index(text, syntax));
}

template <typename Enum>
  requires std::is_enum_v<Enum>
std::string to_text(Enum field, const Syntax& syntax) {
  return std::string(split_names(syntax.choices)[static_cast<size_t>(field)].text);
}

}  // namespace mayfly
