// A configuration either loads or gives a ConfigError. CONFIG SET changes all or nothing and takes
// what CONFIG GET shows, and after CONFIG REWRITE the file loads to the values in force.
//
// An input is three files: the main one, one that it may include, and the arguments of CONFIG SET.
#include <algorithm>
#include <filesystem>

#include "conf/configuration.hpp"
#include "conf/directive.hpp"
#include "fuzz/request_lines.hpp"
#include "fuzz/request_source.hpp"
#include "protocol/ascii.hpp"
#include "protocol/words.hpp"
#include "support/scratch_directory.hpp"

namespace mayfly::test {
namespace {

// `dir` and `include` act on the real file system, so they are kept within the scratch folder.
bool could_leave_folder(std::string_view name, std::span<const std::string> words) {
  return (equals_ignoring_case(name, "dir") || equals_ignoring_case(name, "include")) &&
         std::ranges::any_of(words, [](std::string_view word) {
           return word.contains('/') || word.contains("..");
         });
}

bool could_leave_folder(std::string_view text) {
  return std::ranges::any_of(parse_statements(text, "input"), [](const Statement& statement) {
    return could_leave_folder(statement.name, statement.words);
  });
}

// As a server that is started in `folder` does.
Configuration load_main_file(const ScratchDirectory& folder) {
  const std::filesystem::path outside = std::filesystem::current_path();
  std::filesystem::current_path(folder.path());
  Configuration configuration;
  std::filesystem::current_path(outside);
  configuration.load_file(folder.path_of("main.conf"));
  configuration.settle();
  return configuration;
}

std::vector<NamedValue> values_of(const Configuration& configuration) {
  constexpr std::string_view kAll[] = {"*"};
  return configuration.get(kAll);
}

void require_values(const Configuration& configuration, const std::vector<NamedValue>& expected,
                    std::string_view after) {
  const std::vector<NamedValue> actual = values_of(configuration);
  for (size_t i = 0; i < expected.size(); ++i) {
    require(actual[i].value == expected[i].value, "after {}, {} is {} instead of {}", after,
            actual[i].name, quote(actual[i].value), quote(expected[i].value));
  }
}

void check_set(Configuration& configuration, const Request& request) {
  for (size_t i = 0; i + 1 < request.size(); ++i) {
    if (could_leave_folder(request[i], {&request[i + 1], 1})) return;
  }
  const std::vector<std::string_view> words(std::from_range, request);
  const auto shown = [&] { return configuration.get({words.data(), 1}); };
  const std::vector<NamedValue> before = shown();
  try {
    configuration.set(words, {.local_client = true});
  } catch (const ConfigError&) {
    require(std::ranges::equal(before, shown(), {}, &NamedValue::value, &NamedValue::value),
            "CONFIG SET {} failed, and yet changed the value", render(request));
    return;
  }
  const std::string value = shown().at(0).value;
  configuration.set(std::array<std::string_view, 2>{words[0], value}, {.local_client = true});
  require(shown().at(0).value == value, "{} changes when it is set to {} again", words[0],
          quote(value));
}

void check_config(std::string_view input) {
  constexpr size_t kMaxChanges = 4;
  std::vector<std::string> files = split_files(input);
  files.resize(3);
  const ScratchDirectory folder;
  std::optional<Configuration> configuration;
  try {
    if (could_leave_folder(files[0]) || could_leave_folder(files[1])) return;
    std::filesystem::create_directory(folder.path_of("folder"));
    folder.write("main.conf", files[0]);
    folder.write("other.conf", files[1]);
    configuration = load_main_file(folder);
  } catch (const ConfigError&) {
    return;
  }
  configuration->warnings();

  std::vector<Request> changes = parse_lines(files[2]);
  changes.resize(std::min(changes.size(), kMaxChanges));
  for (const Request& change : changes) check_set(*configuration, change);
  configuration->rewrite();
  require_values(load_main_file(folder), values_of(*configuration), "CONFIG REWRITE");
}

// Most directives are plain numbers and switches, so those with a grammar get half of the draws.
Request random_statement(Dice& dice) {
  const bool wants_grammar = dice.one_in(2);
  while (true) {
    const Directive& directive = *pick(dice, all_directives());
    if (wants_grammar && directive.syntax.shape == WordShape::Word) continue;
    const std::string name(pick(dice, split_names(directive.names)).text);
    for (int attempt = 0; attempt < 8; ++attempt) {
      const std::string value = random_setting(dice, name);
      if (name == "dir" || name == "include") return {name, dice.one_in(2) ? "folder" : "."};
      try {
        Configuration().load(std::array{Statement{name, {value}}});
        return {name, value};
      } catch (const ConfigError&) {
        if (dice.one_in(32)) return {name, value};
      }
    }
  }
}

std::string random_config_line(Dice& dice) {
  constexpr std::string_view kOddLines[] = {"include other.conf",
                                            "include oth*",
                                            "# note",
                                            "",
                                            "dir folder",
                                            "enable-protected-configs local"};
  constexpr std::string_view kEnds[] = {"\n", "\n", "\n", "\r\n", "\r", " # why\n"};
  std::string line(pick(dice, kOddLines));
  if (!dice.one_in(6)) {
    const Request statement = random_statement(dice);
    line = statement[0] + ' ' + (dice.one_in(2) ? quote(statement[1]) : statement[1]);
  }
  return line.append(pick(dice, kEnds));
}

std::string invent_config(Dice& dice) {
  std::string input;
  for (const size_t most_lines : {4, 2}) {
    for (size_t left = dice.below(most_lines + 1); left > 0; --left) {
      input += random_config_line(dice);
    }
    input += kNextFile;
  }
  return input + format_lines(std::array{random_statement(dice), random_statement(dice)});
}

// A line that is copied to another file sets what that file overrides, or has to rewrite.
std::string mutate_config(std::string input, Dice& dice) {
  const auto line_start = [&] { return input.rfind('\n', dice.below(input.size())) + 1; };
  if (dice.one_in(6)) return input.insert(line_start(), random_config_line(dice));
  if (!dice.one_in(5)) return mutate_bytes(std::move(input));
  const size_t start = line_start();
  const std::string line = input.substr(start, input.find('\n', start) - start) + '\n';
  return input.insert(line_start(), line);
}

}  // namespace

const Target kConfigTarget{"config", 1024, check_config, invent_config, mutate_config};

}  // namespace mayfly::test
