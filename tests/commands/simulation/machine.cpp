#include "commands/simulation/machine.hpp"

#include "storage/types/members.hpp"
#include "storage/types/sorted_set.hpp"
#include "storage/types/stream.hpp"

namespace mayfly::test::simulation {
namespace {

UnixMilliseconds to_model(Deadline deadline) {
  return deadline.is_set() ? deadline.unix_milliseconds() : kNever;
}

std::string keys_and_deadlines(const StreamEntries& entries) {
  std::string text;
  for (auto position = entries.begin(); position != entries.end(); ++position) {
    entries.at(position).for_each_field([&](std::string_view name, std::string_view value) {
      if (name != "type") text.append(value).push_back(' ');
    });
  }
  return text;
}

Item to_model(Key& key) {
  Item item{{.deadline = to_model(key.deadline())}};
  const Members members(key, key.type());
  if (key.type() == ValueType::String) {
    item.value = key.string();
  } else if (key.type() == ValueType::Stream) {
    item.value = keys_and_deadlines(key.box<Stream>().entries());
  } else if (key.type() == ValueType::SortedSet) {
    const SortedSet set(key);
    set.walk({0, set.size()}, false, [&](const Scored& each) {
      item.members[std::string(each.name)] = {
          fmt::format("{}", each.score),
          key.has_timed_members() ? to_model(members.find(each.name).deadline) : kNever};
    });
  } else {
    members.for_each([&](const Member& each) {
      item.members[std::string(each.name)] = {std::string(each.value), to_model(each.deadline)};
    });
  }
  return item;
}

}  // namespace

void Machine::boot(const std::string& config) {
  restart(config + "notify-keyspace-events EIxhsz");
  next_tick_ = clock.steady();
  subscriber_ = &connect();
  subscriber_->send("PSUBSCRIBE __keyevent@*:expired __subkeyspaceitem@*\r\n");
  subscriber_->receive();
}

Machine::Turn Machine::take_turn(bool has_alarm) {
  Cron& cron = engine().cron;
  const SteadyTime now = clock.steady();
  const bool ticks = now >= next_tick_;
  if (ticks) {
    next_tick_ = now + cron.tick_period();
    cron.server_cron();
  }
  if (const auto alarm = cron.next_alarm(); has_alarm && alarm && *alarm <= now) cron.ring_alarm();
  while (cron.has_work()) cron.run_slice();
  engine().maintain();
  engine().commit();
  return ticks ? Turn::WithTick : Turn::Plain;
}

void Machine::doom(uint64_t spared_calls) {
  last_call_ = host.files.calls() + spared_calls;
  host.files.fail_calls(spared_calls);
}

void Machine::reprieve() {
  last_call_.reset();
  host.files.heal();
}

Dataset Machine::held() {
  Keyspace& keyspace = engine().keyspace;
  const Gate::IgnoringDeadlines ignoring(keyspace.gate());
  Dataset data;
  for (Database& database : keyspace.databases()) {
    database.for_each_held([&](Key& key) {
      const bool is_in_place = key.name().substr(1, 1) == std::to_string(database.index());
      data[std::string(key.name()) + (is_in_place ? "" : " (misplaced)")] = to_model(key);
    });
  }
  return data;
}

// A member's event comes on the channel "__subkeyspaceitem@0__:key\nmember".
std::vector<Expiry> Machine::take_events() {
  std::vector<Expiry> events;
  for (const RespValue& push : subscriber_->receive()) {
    const std::string& channel = push.elements.at(2).text;
    const std::string& message = push.elements.at(3).text;
    const std::string subject = channel.substr(channel.find(':') + 1);
    if (const size_t end = subject.find('\n'); subject == "expired") {
      events.push_back({message});
    } else if (message.ends_with("expired")) {
      events.push_back({subject.substr(0, end), subject.substr(end + 1)});
    }
  }
  return events;
}

}  // namespace mayfly::test::simulation
