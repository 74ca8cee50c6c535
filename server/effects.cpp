#include "server/effects.hpp"

namespace mayfly {

void Effects::enable() {
  if (!enabled_) gate_.add_listener(*this);
  enabled_ = true;
}

void Effects::begin(size_t database, size_t argument_count) {
  if (selected_ != database) {
    selected_ = database;
    stream_.array(2);
    add("SELECT");
    add(static_cast<int64_t>(database));
  }
  stream_.array(argument_count);
}

void Effects::record(size_t database, Arguments arguments) {
  begin(database, arguments.size());
  add(arguments);
}

void Effects::on_expiry(size_t database, std::string_view key) {
  begin(database, 2);
  add("DEL");
  add(key);
}

void Effects::on_member_expiry(size_t database, std::string_view key,
                               std::span<const std::string> members) {
  begin(database, 2 + members.size());
  add("HDEL");
  add(key);
  for (const std::string& member : members) add(member);
}

}  // namespace mayfly
