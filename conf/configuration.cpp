// Holding values, CONFIG GET and CONFIG SET. Loading and rewriting have files of their own.
#include "conf/configuration.hpp"

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "conf/directive.hpp"
#include "protocol/ascii.hpp"
#include "protocol/glob.hpp"

namespace mayfly {
namespace {

struct Change {
  const Directive* directive;
  std::string name;
  std::string_view value;
};

ConfigError set_failure(std::string_view name, std::string_view cause) {
  return ConfigError(
      fmt::format("CONFIG SET failed (possibly related to argument '{}') - {}", name, cause));
}

// As in Redis, every name is checked before any value.
std::vector<Change> permitted_changes(std::span<const std::string_view> arguments,
                                      bool may_set_protected) {
  if (arguments.empty() || arguments.size() % 2 != 0) throw ConfigError("syntax error");
  std::vector<Change> changes;
  for (; !arguments.empty(); arguments = arguments.subspan(2)) {
    const std::string_view name = arguments[0];
    const Directive* const directive = find_directive(name);
    if (directive == nullptr || directive->is(Directive::FileOnly)) {
      throw ConfigError(
          fmt::format("Unknown option or number of arguments for CONFIG SET - '{}'", name));
    }
    if (directive->is(Directive::Immutable)) throw set_failure(name, "can't set immutable config");
    if (directive->is(Directive::Protected) && !may_set_protected) {
      throw set_failure(name, "can't set protected config");
    }
    if (std::ranges::contains(changes, lowercase(name), &Change::name)) {
      throw set_failure(name, "duplicate parameter");
    }
    changes.push_back({directive, lowercase(name), arguments[1]});
  }
  return changes;
}

const Change& likeliest_to_fail(const std::vector<Change>& changes) {
  const auto found = std::ranges::find_if(
      changes, [](const Change& change) { return change.directive->is(Directive::Fallible); });
  return found == changes.end() ? changes.front() : *found;
}

}  // namespace

Configuration::Configuration() {
  std::error_code error;
  const std::filesystem::path directory = std::filesystem::current_path(error);
  if (!error) settings_.dir = directory;
  start_directory_ = settings_.dir;
}

const Configuration::Assignment* Configuration::assignment_of(const Directive& directive) const {
  const auto found = assignments_.find(&directive);
  return found == assignments_.end() ? nullptr : &found->second;
}

std::string Configuration::value_of(const Directive& directive) const {
  if (directive.show != nullptr) return directive.show(settings_, directive.syntax);
  const Assignment* const assignment = assignment_of(directive);
  return assignment != nullptr ? assignment->value : std::string(directive.default_value);
}

void Configuration::assign(const Directive& directive, std::span<const std::string_view> words,
                           const Provenance& origin) {
  const Syntax& syntax = directive.syntax;
  const std::string text = join(words);
  if (!directive.is(Directive::Sensitive) && text.contains('\0')) {
    throw ConfigError("argument must not hold a NUL byte");
  }
  const std::vector<std::string_view> items = split_at_spaces(text);
  const bool is_list = syntax.shape == WordShape::List || syntax.shape == WordShape::GrowingList;
  Assignment assignment{.origin = origin};
  assignment.value = syntax.read(
      {syntax, is_list ? std::span(items) : words, value_of(directive), assignment.warning});
  if (directive.store != nullptr) directive.store(assignment.value, syntax, settings_);
  assignments_[&directive] = std::move(assignment);
}

void Configuration::require_support(const Directive& directive) const {
  if (directive.support != Support::Refused) return;
  if (value_of(directive) == directive.default_value) return;
  throw ConfigError(fmt::format("not supported: {}", directive.summary));
}

std::vector<NamedValue> Configuration::get(std::span<const std::string_view> patterns) const {
  std::vector<NamedValue> values;
  std::set<std::string> given;
  const auto give = [&](std::string_view name, const Directive& directive) {
    if (!directive.is(Directive::FileOnly) && given.insert(lowercase(name)).second) {
      values.push_back({std::string(name), value_of(directive)});
    }
  };
  for (const std::string_view pattern : patterns) {
    if (pattern.find_first_of("*?[") == std::string_view::npos) {
      if (const Directive* const directive = find_directive(pattern)) give(pattern, *directive);
      continue;
    }
    for (const Directive* directive : all_directives()) {
      for (const std::string_view name : listed_names(directive->names)) {
        if (glob_matches(pattern, name, LetterCase::Ignored)) give(name, *directive);
      }
    }
  }
  return values;
}

void Configuration::set(std::span<const std::string_view> names_and_values,
                        const SetOptions& options) {
  const Permission permission = settings_.enable_protected_configs;
  const std::vector<Change> changes = permitted_changes(
      names_and_values,
      permission == Permission::Yes || (permission == Permission::Local && options.local_client));

  Configuration other = *this;
  for (const Change& change : changes) {
    try {
      other.assign(*change.directive, {&change.value, 1}, {"CONFIG SET"});
      other.require_support(*change.directive);
      if (change.name.starts_with("tls-")) ++other.settings_.tls_revision;
    } catch (const ConfigError& error) {
      throw set_failure(change.name, error.what());
    }
  }

  const auto switch_to_other = [&] {
    std::swap(*this, other);
    if (options.apply) options.apply(other.settings_);
  };
  try {
    switch_to_other();
  } catch (const ConfigError& error) {
    std::string cause = error.what();
    try {
      switch_to_other();
    } catch (const ConfigError& second_error) {
      cause += fmt::format(" (going back failed too: {})", second_error.what());
    }
    throw set_failure(likeliest_to_fail(changes).name, cause);
  }
}

bool is_sensitive_directive(std::string_view name) {
  const Directive* const directive = find_directive(name);
  return directive != nullptr && directive->is(Directive::Sensitive);
}

}  // namespace mayfly
