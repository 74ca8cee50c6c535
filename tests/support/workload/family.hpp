#pragma once

#include <string_view>
#include <vector>

#include "support/workload/comparison.hpp"
#include "support/workload/grammar.hpp"

namespace mayfly::test {

// How to call one command at random, and how to compare the replies.
struct Rule {
  // Starts with the command's name, and with the subcommand's if it has one.
  std::string_view syntax;
  Comparison comparison = identical;
  // How often the rule is drawn, relative to the others.
  unsigned weight = 10;
  // Recognises the requests on which Redis itself is wrong. They are never sent.
  bool (*excluded)(const Request&) = nullptr;
};

// How to read the whole of a value. A type may have several readers, such as one for its members
// and one for their deadlines.
struct Reader {
  std::string_view type;  // As TYPE names it.
  Request request;        // The key is inserted after the command's name.
  Comparison comparison = identical;
};

struct Family {
  std::vector<Rule> rules;
  std::vector<Reader> readers;
};

// The one absolute deadline that is valid and past, whether read as seconds or as milliseconds.
inline constexpr const char* kPastUnixTime = "1000";

// Defines the symbols that all families use.
void define_vocabulary(Grammar& grammar);
void define_collections(Grammar& grammar);

// Each of these defines its own symbols in `grammar`, and is listed in workload.cpp.
Family key_family(Grammar& grammar);
Family expiry_family(Grammar& grammar);
Family string_family(Grammar& grammar);
Family hash_family(Grammar& grammar);
Family list_family(Grammar& grammar);
Family set_family(Grammar& grammar);
Family sorted_set_family(Grammar& grammar);
Family sort_family(Grammar& grammar);
Family bitmap_family(Grammar& grammar);
Family hyperloglog_family(Grammar& grammar);
Family stream_family(Grammar& grammar);
Family script_family(Grammar& grammar);
Family geo_family(Grammar& grammar);
Family member_expiry_family(Grammar& grammar);

}  // namespace mayfly::test
