#include "server/admin/command_facts.hpp"

#include <span>

#include "protocol/words.hpp"
#include "server/dispatch/usage.hpp"

namespace mayfly {
namespace {

// Each in the order of its bits or its enumeration.
constexpr std::string_view kFlagNames[] = {"write",
                                           "readonly",
                                           "denyoom",
                                           "admin",
                                           "pubsub",
                                           "noscript",
                                           "blocking",
                                           "loading",
                                           "stale",
                                           "skip_monitor",
                                           "skip_slowlog",
                                           "fast",
                                           "no_auth",
                                           "no_mandatory_keys",
                                           "no_async_loading",
                                           "no_multi",
                                           "allow_busy",
                                           "asking"};
constexpr std::string_view kKeyFlagNames[] = {
    "RO",        "RW",     "OW",     "RM",      "access",
    "update",    "insert", "delete", "not_key", "variable_flags",
    "incomplete"};
constexpr std::string_view kGroupNames[] = {"generic",     "string",     "list",   "set",
                                            "sorted-set",  "hash",       "stream", "bitmap",
                                            "hyperloglog", "geo",        "pubsub", "transactions",
                                            "scripting",   "connection", "server", "cluster"};

using Names = std::vector<std::string_view>;

Names names_of(uint32_t bits, std::span<const std::string_view> all) {
  Names names;
  for (size_t bit = 0; bit < all.size(); ++bit) {
    if ((bits >> bit & 1) != 0) names.push_back(all[bit]);
  }
  return names;
}

void reply_names(ReplyWriter& reply, const Names& names) {
  reply.set(names.size());
  for (const std::string_view name : names) reply.status(name);
}

// What clients went by before key specifications: one range, which may not tell the whole story.
struct KeyRange {
  int first = 0;
  int last = 0;
  int step = 0;
  bool is_partial = false;
};

KeyRange key_range_of(const Command& command) {
  KeyRange range;
  for (const KeySpec& spec : command.keys) {
    const int last = spec.last < 0 ? spec.last : spec.first + spec.last;
    if (spec.kind != KeySpec::Kind::Range ||
        (range.first != 0 && (spec.step != 1 || spec.first != range.last + 1))) {
      range.is_partial = true;
    } else if (range.first == 0) {
      range = {spec.first, last, spec.step, range.is_partial};
    } else {
      range.last = last;
    }
  }
  return range;
}

void begin_step(ReplyWriter& reply, std::string_view step, std::string_view type, size_t fields) {
  reply.bulk(step);
  reply.map(2);
  reply.bulks("type", type, "spec");
  reply.map(fields);
}

void reply_key_spec(ReplyWriter& reply, const KeySpec& spec) {
  reply.map(3);
  reply.bulk("flags");
  reply_key_flags(reply, spec.flags);
  if (spec.kind == KeySpec::Kind::Unknown) {
    begin_step(reply, "begin_search", "unknown", 0);
    return begin_step(reply, "find_keys", "unknown", 0);
  }

  const bool has_keyword = spec.kind == KeySpec::Kind::Keyword;
  begin_step(reply, "begin_search", has_keyword ? "keyword" : "index", has_keyword ? 2 : 1);
  if (has_keyword) reply.bulks("keyword", spec.keyword);
  reply.field(has_keyword ? "startfrom" : "index", spec.first);

  if (spec.kind == KeySpec::Kind::Counted) {
    begin_step(reply, "find_keys", "keynum", 3);
    reply.field("keynumidx", 0);
    reply.field("firstkey", 1);
    reply.field("keystep", spec.step);
  } else {
    begin_step(reply, "find_keys", "range", 3);
    reply.field("lastkey", spec.last);
    reply.field("keystep", spec.step);
    const bool is_first_half = has_keyword && spec.last < 0 && (spec.flags & kIncomplete) == 0;
    reply.field("limit", is_first_half ? 2 : 0);
  }
}

void reply_parameters(ReplyWriter& reply, const std::vector<Parameter>& parameters) {
  reply.bulk("arguments");
  reply.array(parameters.size());
  for (const Parameter& parameter : parameters) {
    Names flags;
    if (parameter.optional) flags.emplace_back("optional");
    if (parameter.multiple) flags.emplace_back("multiple");
    if (parameter.multiple_token) flags.emplace_back("multiple_token");
    const bool has_token = !parameter.token.empty() || parameter.type == "pure-token";

    reply.map(3 + size_t{parameter.key_spec_index.has_value()} + size_t{has_token} +
              size_t{!flags.empty()});
    reply.bulks("name", parameter.name, "type", parameter.type);
    if (parameter.children.empty()) reply.bulks("display_text", parameter.name);
    if (parameter.key_spec_index) reply.field("key_spec_index", *parameter.key_spec_index);
    if (has_token) reply.bulks("token", parameter.token);
    if (!flags.empty()) {
      reply.bulk("flags");
      reply_names(reply, flags);
    }
    if (!parameter.children.empty()) reply_parameters(reply, parameter.children);
  }
}

}  // namespace

void reply_command_info(ReplyWriter& reply, const Command& command) {
  const KeyRange range = key_range_of(command);
  Names flags = names_of(command.flags, kFlagNames);
  if (range.is_partial) flags.emplace_back("movablekeys");

  reply.array(10);
  reply.bulk(command.name);
  reply.integer(command.arity);
  reply_names(reply, flags);
  for (const int number : {range.first, range.last, range.step}) reply.integer(number);
  reply_names(reply, names_of(command.categories.bits(), kCategoryNames));

  const std::vector<std::string> tips = split_words(command.tips).value();
  reply.set(tips.size());
  for (const std::string& tip : tips) reply.bulk(tip);

  reply.set(command.keys.size());
  for (const KeySpec& spec : command.keys) reply_key_spec(reply, spec);

  command.subcommands.empty() ? reply.set(0) : reply.array(command.subcommands.size());
  for (const Command* subcommand : command.subcommands) reply_command_info(reply, *subcommand);
}

void reply_command_docs(ReplyWriter& reply, const Command& command) {
  reply.bulk(command.name);
  reply.map(3 + size_t{!command.syntax.empty()} + size_t{!command.subcommands.empty()});
  reply.bulks("summary", command.summary, "since", command.since, "group",
              kGroupNames[static_cast<size_t>(command.group)]);
  if (!command.syntax.empty()) reply_parameters(reply, parameters_of(command));
  if (command.subcommands.empty()) return;
  reply.bulk("subcommands");
  reply.map(command.subcommands.size());
  for (const Command* subcommand : command.subcommands) reply_command_docs(reply, *subcommand);
}

void reply_key_flags(ReplyWriter& reply, KeyFlags flags) {
  reply_names(reply, names_of(flags, kKeyFlagNames));
}

}  // namespace mayfly
