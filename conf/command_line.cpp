#include "conf/command_line.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <iostream>

#include <CLI/CLI.hpp>

#include "conf/files.hpp"
#include "conf/statement.hpp"
#include "conf/version.hpp"
#include "protocol/ascii.hpp"

namespace mayfly {
namespace {

constexpr std::array<std::string_view, 6> kOwnFlags{
    "--help", "-h", "--version", "-v", "--check-config", "--check-data"};
constexpr const char* kPasswordVariable = "MAYFLY_PASSWORD";
constexpr const char* kPasswordFileVariable = "MAYFLY_PASSWORD_FILE";

constexpr const char* kHelpFooter =
    R"(Any directive can follow FILE as --name value..., and beats the file:
  mayfly-server --port 7000 --hz 100
  mayfly-server /etc/mayfly.conf --loglevel verbose

Environment:
  MAYFLY_PASSWORD             The password that clients must give
  MAYFLY_PASSWORD_FILE        A file that holds that password)";

// Redis's rules for directives are beyond an option parser, so CLI11 gets only what is left.
struct SortedArguments {
  std::vector<Statement> directives;
  std::vector<std::string> own;
  bool reads_input = false;
};

// `text` follows the two dashes: "name", "name=value" or "name value...".
Statement parse_directive_argument(std::string_view text) {
  const Provenance origin{"command line"};
  const size_t end = text.find_first_of("= \t");
  if (end != std::string_view::npos && text[end] == '=') {
    return {std::string(text.substr(0, end)), {std::string(text.substr(end + 1))}, origin};
  }
  return parse_statement(text, origin).value_or(Statement{.origin = origin});
}

SortedArguments sort_arguments(const std::vector<std::string>& arguments) {
  SortedArguments sorted;
  Statement* open = nullptr;  // the directive that takes further values
  for (const std::string& argument : arguments) {
    const bool is_option = argument.starts_with("--");
    // A first value may look like anything, but --save can do without one.
    const bool must_be_value = open != nullptr && open->words.empty() &&
                               !(is_option && equals_ignoring_case(open->name, "save"));
    const bool is_own_flag = std::ranges::contains(kOwnFlags, argument);
    const bool is_final_dash = argument == "-" && &argument == &arguments.back();
    if (must_be_value || (open != nullptr && !is_option && !is_own_flag && !is_final_dash)) {
      open->words.push_back(argument);
    } else if (argument == "-") {
      sorted.reads_input = true;
    } else if (is_option && !is_own_flag) {
      open = &sorted.directives.emplace_back(parse_directive_argument(argument.substr(2)));
    } else {
      sorted.own.push_back(argument);
      open = nullptr;
    }
  }
  for (Statement& directive : sorted.directives) {
    if (directive.words.empty() && equals_ignoring_case(directive.name, "save")) {
      directive.words.emplace_back();
    }
  }
  return sorted;
}

std::optional<std::string> variable(const Invocation& invocation, const std::string& name) {
  for (const std::string& entry : invocation.environment) {
    if (entry.starts_with(name + '=')) return entry.substr(name.size() + 1);
  }
  return std::nullopt;
}

std::string read_password_file(const std::string& path) {
  try {
    std::string password = read_config_file(path);
    if (password.ends_with('\n')) password.pop_back();
    if (password.ends_with('\r')) password.pop_back();
    if (password.empty()) throw ConfigError(path + ": holds no password");
    return password;
  } catch (const ConfigError& error) {
    throw ConfigError(std::string(kPasswordFileVariable) + ": " + error.what());
  }
}

// An empty value is most likely a secret that failed to arrive, and must not open the server.
std::optional<Statement> password_from_environment(const Invocation& invocation) {
  const auto password = variable(invocation, kPasswordVariable);
  const auto path = variable(invocation, kPasswordFileVariable);
  if (!password && !path) return std::nullopt;
  const std::string source = password ? kPasswordVariable : kPasswordFileVariable;
  if (password && path)
    throw ConfigError(source + " and " + kPasswordFileVariable + " are both set");
  if ((password ? *password : *path).empty()) throw ConfigError(source + " is set, but empty");
  return Statement{"requirepass",
                   {password ? *password : read_password_file(*path)},
                   {.source = source, .secret = true}};
}

void load_sources(Configuration& configuration, const Invocation& invocation,
                  const std::optional<std::string>& file, const SortedArguments& arguments) {
  std::vector<Statement> statements;
  if (arguments.reads_input) {
    statements = parse_statements(read_config_stream(invocation.input, "stdin"), "stdin");
  }
  if (auto password = password_from_environment(invocation)) {
    statements.push_back(std::move(*password));
  }
  statements.append_range(arguments.directives);
  if (file) {
    configuration.load_file(*file, statements);
  } else {
    configuration.load(statements);
  }
}

std::optional<int> run(Configuration& configuration, const Invocation& invocation) {
  SortedArguments arguments = sort_arguments(invocation.arguments);
  std::string file;
  CLI::App app("Mayfly, a Redis-compatible server for data that expires.", "mayfly-server");
  const CLI::Option* const file_option =
      app.add_option("FILE", file, "A redis.conf-style file, or - for standard input");
  app.set_version_flag("-v,--version", "mayfly-server " + std::string(mayfly_version()));
  const CLI::Option* const check =
      app.add_flag("--check-config")->description("Check the configuration and exit");
  const CLI::Option* const check_data =
      app.add_flag("--check-data")
          ->description("Check the snapshot and the log, change nothing, and exit");
  app.footer(kHelpFooter);
  try {
    std::ranges::reverse(arguments.own);  // as CLI11 takes them
    app.parse(arguments.own);
  } catch (const CLI::Success& request) {
    return app.exit(request, invocation.output, invocation.errors);
  } catch (const CLI::ParseError&) {
    // CLI11's own message repeats the stray arguments, which may be "-a password".
    throw ConfigError("command line: expected [FILE or -] [--name value...]...; see --help");
  }

  load_sources(configuration, invocation, *file_option ? std::optional(file) : std::nullopt,
               arguments);
  configuration.settle();
  if (*check_data) {
    invocation.checks.data(configuration);
    return EXIT_SUCCESS;
  }
  if (!*check) return std::nullopt;
  if (invocation.checks.config != nullptr) invocation.checks.config(configuration);
  for (const std::string& warning : configuration.warnings()) invocation.errors << warning << '\n';
  invocation.output << "The configuration is valid.\n";
  return EXIT_SUCCESS;
}

}  // namespace

std::optional<int> configure(Configuration& configuration, const Invocation& invocation) {
  try {
    return run(configuration, invocation);
  } catch (const std::runtime_error& error) {
    invocation.errors << error.what() << '\n';
    return EXIT_FAILURE;
  }
}

std::optional<int> configure(Configuration& configuration, int argc, const char* const* argv,
                             const Checks& checks) {
  Invocation invocation{
      {argv + std::min(argc, 1), argv + argc}, {}, std::cin, std::cout, std::cerr, checks};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    invocation.environment.emplace_back(*entry);
  }
  return configure(configuration, invocation);
}

}  // namespace mayfly
