#include "soak/writer.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>

namespace mayfly::soak {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kKeyOverheadBytes = 25;
constexpr std::size_t kMemberOverheadBytes = 15;
constexpr std::size_t kScoredMemberOverheadBytes = 33;
constexpr std::size_t kMaxSmallItems = 128;
constexpr std::size_t kMaxSmallBytes = 4096;
constexpr std::size_t kScoreBytes = 8;
constexpr std::size_t kStreamIdBytes = 16;

// Tiny keys count as this much of a step, which keeps their phase as cheap as the others.
constexpr std::size_t kMinChargeBytes = 400;

constexpr std::size_t kKeysPerSurvivor = 10;
constexpr Range kSurvivorTtlMs{240'000, 600'000};
constexpr std::size_t kKeysPerDisturbance = 8;

// A key that is closer to its deadline might die before a request reaches it.
constexpr std::chrono::milliseconds kSafeMargin = 10s;

std::string text_of(std::size_t number, std::size_t bytes) {
  std::string text = fmt::format("{:x}", number);
  text.resize(bytes, '.');
  return text;
}

}  // namespace

Writer::Time Writer::now() {
  return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
}

std::string Writer::name_of(const Key& key) {
  return fmt::format("key:{:010}", key.number);
}

void Writer::write(const Phase& phase, std::size_t bytes) {
  credit_bytes_ += static_cast<std::int64_t>(bytes);
  while (credit_bytes_ > 0) {
    credit_bytes_ -= static_cast<std::int64_t>(std::max(add_key(phase), kMinChargeBytes));
    if (random_.one_in(kKeysPerDisturbance)) disturb_key();
  }

  const std::vector<test::RespValue> replies = client_.pipeline(requests_);
  for (std::size_t i = 0; i < replies.size(); ++i) {
    const bool is_lost = requests_[i].front() == "DEL" && replies[i].text != "1";
    if (is_lost || replies[i].is_error()) {
      throw std::runtime_error(test::render(requests_[i]) + " got " + test::render(replies[i]));
    }
  }
  requests_.clear();
}

std::size_t Writer::need_bytes() {
  std::erase_if(keys_, [time = now()](const Key& key) { return key.deadline < time; });
  std::size_t total = 0;
  for (const Key& key : keys_) total += key.need_bytes;
  return total;
}

std::size_t Writer::add_key(const Phase& phase) {
  constexpr std::array kCollections{Kind::Hash, Kind::Set, Kind::SortedSet, Kind::List,
                                    Kind::Stream};
  const Range ttl_ms = random_.one_in(kKeysPerSurvivor) ? kSurvivorTtlMs : phase.ttl_ms;
  Key key{.number = next_number_++,
          .deadline = now() + scale_ * std::chrono::milliseconds(random_.within(ttl_ms)),
          .kind = phase.writes_strings() ? Kind::String
                                         : kCollections[random_.below(kCollections.size())]};
  const std::string name = name_of(key);
  const std::string deadline = std::to_string(key.deadline.time_since_epoch().count());

  std::size_t bytes = random_.within(phase.item_bytes);
  if (key.kind == Kind::String) {
    requests_.push_back({"SET", name, "", "PXAT", deadline});
    requests_.back()[2] = text_of(key.number, bytes);
  } else {
    bytes = add_items(key, random_.within(phase.items), bytes);
    requests_.push_back({"PEXPIREAT", name, deadline});
  }
  key.need_bytes = static_cast<std::uint32_t>(name.size() + kKeyOverheadBytes + bytes);
  keys_.push_back(key);
  return key.need_bytes;
}

// Returns what the items need.
std::size_t Writer::add_items(const Key& key, std::size_t count, std::size_t item_bytes) {
  constexpr std::array kCommands{"APPEND", "HSET", "SADD", "ZADD", "RPUSH", "XADD"};
  const test::Request head{kCommands[std::to_underlying(key.kind)], name_of(key)};
  std::size_t bytes = count * item_bytes;
  for (std::size_t i = 0; i < count; ++i) {
    test::Request& request =
        i == 0 || key.kind == Kind::Stream ? requests_.emplace_back(head) : requests_.back();
    const std::uint64_t number = next_number_++;
    if (key.kind == Kind::Hash) bytes += request.emplace_back(fmt::format("{:x}", number)).size();
    if (key.kind == Kind::SortedSet) request.push_back(std::to_string(random_.below(1'000'000)));
    if (key.kind == Kind::Stream) request.insert(request.end(), {"*", "f"});
    request.push_back(text_of(number, item_bytes));
  }

  const bool is_small = count <= kMaxSmallItems && bytes <= kMaxSmallBytes;
  switch (key.kind) {
    case Kind::Hash:
    case Kind::Set: return bytes + count * (is_small ? 0 : kMemberOverheadBytes);
    case Kind::SortedSet:
      return bytes + count * (is_small ? kScoreBytes : kScoredMemberOverheadBytes);
    case Kind::Stream: return bytes + count * kStreamIdBytes;
    default: return bytes;
  }
}

void Writer::disturb_key() {
  Key& key = keys_[random_.below(keys_.size())];
  if (key.deadline < now() + kSafeMargin) return;
  if (random_.one_in(2)) {
    key.need_bytes += static_cast<std::uint32_t>(add_items(key, 1, random_.within({8, 100})));
  } else {
    requests_.push_back({"DEL", name_of(key)});
    key = keys_.back();
    keys_.pop_back();
  }
}

}  // namespace mayfly::soak
