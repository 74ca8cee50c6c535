#include "server/pubsub/notifications.hpp"

#include <fmt/format.h>

#include "server/member_words.hpp"

namespace mayfly {
namespace {

// The letter of an event's class. Those of a type mostly start with it.
char class_of(Event event) {
  constexpr std::pair<std::string_view, char> kByPrefix[] = {
      {"set", '$'},     {"incr", '$'},    {"append", '$'},      {"pfadd", '$'},
      {"expired", 'x'}, {"expire", 'g'},  {"del", 'g'},         {"persist", 'g'},
      {"rename", 'g'},  {"move", 'g'},    {"copy", 'g'},        {"new", 'n'},
      {"keymiss", 'm'}, {"rp", 'l'},      {"sort", 'l'},        {"geo", 'z'},
      {"x", 't'},       {"restore", 'g'}, {"overwritten", 'o'}, {"type_changed", 'c'}};
  for (const auto& [prefix, letter] : kByPrefix) {
    if (event.starts_with(prefix)) return letter;
  }
  return event.front();
}

std::string with_length(std::string_view name) {
  return fmt::format("{}:{}", name.size(), name);
}

}  // namespace

void Notifications::configure(std::string_view letters) {
  letters_.reset();
  for (const char letter : letters) letters_.set(letter);
  if (is_on('A')) {
    for (const char letter : std::string_view("g$lshzxet")) letters_.set(letter);
  }
  gate_.set_listening(*this, letters_.any());
}

void Notifications::on_change(size_t database, std::string_view key, Event event) {
  if (event != kUnannounced) announce(database, key, event, gate_.noted_fields());
}

void Notifications::on_remark(size_t database, std::string_view key, Event event) {
  announce(database, key, event);
}

void Notifications::on_expiry(size_t database, std::string_view key) {
  announce(database, key, "expired");
}

void Notifications::on_member_expiry(size_t database, std::string_view key, ValueType type,
                                     std::span<const std::string> members) {
  announce(database, key, member_words(type).expired_event,
           std::vector<std::string_view>(std::from_range, members));
}

void Notifications::announce(size_t database, std::string_view key, Event event,
                             std::span<const std::string_view> fields) {
  if (!has_subscribers() || !is_on(class_of(event))) return;
  if (is_on('K')) publish("keyspace", database, key, event);
  if (is_on('E')) publish("keyevent", database, event, key);
  if (!fields.empty() && (is_on('S') || is_on('T') || is_on('I') || is_on('V'))) {
    announce_fields(database, key, event, fields);
  }
}

void Notifications::announce_fields(size_t database, std::string_view key, Event event,
                                    std::span<const std::string_view> fields) {
  std::string list;
  for (const std::string_view field : fields) (list += with_length(field)) += ',';
  list.pop_back();
  if (is_on('S')) publish("subkeyspace", database, key, fmt::format("{}|{}", event, list));
  if (is_on('T')) publish("subkeyevent", database, event, with_length(key) + '|' + list);
  if (is_on('I') && !key.contains('\n')) {  // That would be ambiguous.
    for (const std::string_view field : fields) {
      publish("subkeyspaceitem", database, fmt::format("{}\n{}", key, field), event);
    }
  }
  if (is_on('V')) publish("subkeyspaceevent", database, fmt::format("{}|{}", event, key), list);
}

void Notifications::publish(std::string_view space, size_t database, std::string_view subject,
                            std::string_view message) {
  channel_.clear();
  channel_.append("__").append(space).append("@");
  channel_.append(IntegerText(static_cast<int64_t>(database))).append("__:").append(subject);
  pubsub_.publish(Topic::Channel, channel_, message);
}

}  // namespace mayfly
