// A row of the directive table, and the ways to find one.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "conf/settings.hpp"
#include "conf/syntax.hpp"

namespace mayfly {

enum class Support {
  Honoured,
  WithoutEffect,  // checked, remembered for CONFIG GET, and named in the log
  Refused,        // an error, unless the value asks for nothing that Mayfly lacks
};

struct Directive {
  enum Flag : unsigned {
    Immutable = 1 << 0,  // CONFIG SET cannot change it
    Protected = 1 << 1,  // CONFIG SET needs `enable-protected-configs`
    Sensitive = 1 << 2,  // its value is a secret
    FileOnly =
        1 << 3,  // an order rather than a value: each line counts, and CONFIG has no view of it
    Fallible = 1 << 4,  // the system may turn down a valid value
    Settled = 1 << 5,   // its default depends on others at start, so CONFIG REWRITE spells it out
  };

  std::string_view names;  // its own name, then the aliases: see split_names()
  Syntax syntax;
  Support support;
  unsigned flags = 0;
  std::string_view summary;  // what it does if honoured, and why not if refused

  // An honoured directive has a field in Settings, which also gives its default.
  void (*store)(std::string_view value, const Syntax&, Settings&) = nullptr;
  std::string (*show)(const Settings&, const Syntax&) = nullptr;
  std::string_view default_value;

  std::string_view name() const { return split_names(names).front().text; }
  bool is(Flag flag) const { return (flags & flag) != 0; }
};

struct DirectiveTopic {
  std::string_view title;
  std::span<const Directive> directives;
};

std::span<const DirectiveTopic> directive_topics();

// Every row, in the table's order.
std::span<const Directive* const> all_directives();

// By name or alias, in any letter case. Null if there is none.
const Directive* find_directive(std::string_view name);

// The name or alias of which `name` is most likely a misspelling.
std::optional<std::string_view> nearest_directive_name(std::string_view name);

}  // namespace mayfly
