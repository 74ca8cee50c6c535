#include "commands/simulation/model.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace mayfly::test::simulation {
namespace {

using Words = std::vector<std::string>;

Dataset living(Dataset data, UnixMilliseconds now) {
  const auto is_dead = [&](const auto& named) { return named.second.deadline < now; };
  for (auto& [name, item] : data) {
    if (std::erase_if(item.members, is_dead) > 0 && item.members.empty()) item.deadline = 0;
  }
  std::erase_if(data, is_dead);
  return data;
}

// Needs a member.
std::string lowest_scored(const Item& item) {
  const auto score = [](const auto& named) { return std::stoll(named.second.value); };
  return std::ranges::min_element(item.members, {}, score)->first;
}

void add_to(Timed& number, const std::string& increment) {
  number.value = std::to_string(std::stoll("0" + number.value) + std::stoll(increment));
}

void require_nothing_dead(const Dataset& data, const std::string& name, UnixMilliseconds now) {
  const auto found = data.find(name);
  if (found == data.end() || earliest_deadline({*found}) >= now) return;
  throw BrokenPromise("one event for each expiry", "A write came first to" + describe({*found}));
}

// Those that do nothing to a missing key.
void amend(Dataset& data, const Request& request, UnixMilliseconds now) {
  const std::string& command = request[0];
  const auto found = data.find(request[1]);
  if (found == data.end()) return;
  Item& item = found->second;
  const auto member = item.members.find(request.back());
  const bool is_collection = !item.members.empty();

  if (command == "DEL") {
    data.erase(found);
    return;
  }
  if (command == "RENAME" || command == "COPY") {
    require_nothing_dead(data, request[2], now);
    data[request[2]] = item;
    if (command == "RENAME") data.erase(found);
    return;
  }
  if (command == "PEXPIRE") {
    item.deadline = now + std::stoll(request[2]);
  } else if (command == "PERSIST") {
    item.deadline = kNever;
  } else if (command == "ZPOPMIN") {
    item.members.erase(lowest_scored(item));
  } else if (member == item.members.end()) {
    return;
  } else if (command.ends_with("PEXPIRE")) {
    member->second.deadline = now + std::stoll(request[2]);
  } else if (command.ends_with("PERSIST")) {
    member->second.deadline = kNever;
  } else {  // HDEL, SREM or ZREM.
    item.members.erase(member);
  }
  if (is_collection && item.members.empty()) data.erase(found);
}

Words answer_about(const Item* item, const Request& request) {
  const std::string& command = request[0];
  const auto deadline_of = [](const Timed* timed) -> Words {
    if (timed == nullptr) return {"-2"};
    return {timed->deadline == kNever ? "-1" : std::to_string(timed->deadline)};
  };
  if (command == "EXISTS") return {item != nullptr ? "1" : "0"};
  if (command == "PEXPIRETIME") return deadline_of(item);
  if (command == "GET") return {item != nullptr ? item->value : ""};

  const auto members = item != nullptr ? item->members : std::map<std::string, Timed>();
  if (command.ends_with("PEXPIRETIME")) {
    return deadline_of(members.contains(request.back()) ? &members.at(request.back()) : nullptr);
  }
  if (command == "HLEN" || command.ends_with("CARD")) return {std::to_string(members.size())};
  if (command == "ZRANGE" && request[3] == "0" && item != nullptr) return {lowest_scored(*item)};
  Words words;
  for (const auto& [name, member] : members) {
    words.push_back(name);
    if (command != "SMEMBERS") words.push_back(member.value);
  }
  return words;
}

std::string describe(const std::string& name, const Timed& timed) {
  const std::string value =
      timed.value.size() > 2000 ? fmt::format("({} bytes)", timed.value.size()) : timed.value;
  return fmt::format("{}={}{}", name, value,
                     timed.deadline == kNever ? "" : fmt::format("@{}", timed.deadline));
}

}  // namespace

void expire(Dataset& data, const Expiry& expiry, UnixMilliseconds now, bool has_streams) {
  const auto found = data.find(expiry.key);
  const bool is_member = !expiry.member.empty();
  const std::string subject = expiry.key + " " + expiry.member;
  if (found == data.end() || (is_member && !found->second.members.contains(expiry.member))) {
    throw BrokenPromise("one event for each expiry", "There is no " + subject + " to expire");
  }
  Item& item = found->second;
  if (const Timed& timed = is_member ? item.members.at(expiry.member) : item;
      timed.deadline >= now) {
    throw BrokenPromise("never early", fmt::format("At {}: {}", now, describe(subject, timed)));
  }

  if (is_member) {
    item.members.erase(expiry.member);
    if (!item.members.empty()) return;
  } else if (has_streams && expiry.key.ends_with('a') && !living({*found}, item.deadline).empty()) {
    data[{'X', expiry.key[1]}].value += fmt::format("{} {} ", expiry.key, item.deadline);
  }
  data.erase(found);
}

void apply_write(Dataset& data, const Request& request, UnixMilliseconds now) {
  const std::string& command = request[0];
  const std::string& name = request[1];
  require_nothing_dead(data, name, now);
  if (command == "SET") {
    Item& item = data[name];
    item.value = request[2];
    if (request.size() == 3) item.deadline = kNever;
    if (request.size() == 5) item.deadline = now + std::stoll(request[4]);
  } else if (command == "APPEND") {
    data[name].value += request[2];
  } else if (command == "HSET") {
    data[name].members[request[2]] = {request[3]};
  } else if (command == "HSETEX") {
    data[name].members[request[6]] = {request[7], now + std::stoll(request[3])};
  } else if (command == "HINCRBY") {
    add_to(data[name].members[request[2]], request[3]);
  } else if (command == "ZINCRBY") {
    add_to(data[name].members[request[3]], request[2]);
  } else if (command == "SADD") {
    data[name].members.try_emplace(request[2]);
  } else {
    amend(data, request, now);
  }
}

Words answer(const Dataset& data, const Order& read, UnixMilliseconds now) {
  const Dataset seen = living(data, now);
  const Request& request = read.request;
  if (request[0] != "KEYS" && request[0] != "SCAN") {
    return answer_about(seen.contains(request[1]) ? &seen.at(request[1]) : nullptr, request);
  }
  Words words = request[0] == "SCAN" ? Words{"0"} : Words();
  for (const auto& [name, item] : seen) {
    if (name[1] == read.database) words.push_back(name);
  }
  return words;
}

UnixMilliseconds earliest_deadline(const Dataset& data, UnixMilliseconds from) {
  UnixMilliseconds earliest = kNever;
  const auto consider = [&](const Timed& timed) {
    if (timed.deadline >= from) earliest = std::min(earliest, timed.deadline);
  };
  for (const auto& [name, item] : data) {
    consider(item);
    for (const auto& [member_name, member] : item.members) consider(member);
  }
  return earliest;
}

std::string describe(const Dataset& data) {
  std::string text;
  for (const auto& [name, item] : data) {
    text += "\n    " + describe(name, item);
    for (const auto& [member_name, member] : item.members) {
      text += " " + describe(member_name, member);
    }
  }
  return text + "\n";
}

}  // namespace mayfly::test::simulation
