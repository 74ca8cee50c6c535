// How commands say when something should expire, and what they do with the answer.
#pragma once

#include <chrono>
#include <string_view>

#include "server/commands/arguments.hpp"
#include "server/dispatch/call.hpp"

namespace mayfly {

// One of the four ways to give a time: EX, PX, EXAT or PXAT.
struct TimeFormat {
  std::chrono::milliseconds unit;
  bool absolute;
};

inline constexpr TimeFormat kSeconds{std::chrono::seconds(1), false};
inline constexpr TimeFormat kMilliseconds{std::chrono::milliseconds(1), false};
inline constexpr TimeFormat kUnixSeconds{std::chrono::seconds(1), true};
inline constexpr TimeFormat kUnixMilliseconds{std::chrono::milliseconds(1), true};

// Null unless the word is one of the four.
inline const TimeFormat* time_format_named(std::string_view word) {
  if (is_keyword(word, "EX")) return &kSeconds;
  if (is_keyword(word, "PX")) return &kMilliseconds;
  if (is_keyword(word, "EXAT")) return &kUnixSeconds;
  return is_keyword(word, "PXAT") ? &kUnixMilliseconds : nullptr;
}

// The one way from a client's number to a Deadline. It fails if the number is below `minimum`, or
// the deadline would overflow or lie after `latest`.
inline Deadline to_deadline(const Call& call, std::string_view text, TimeFormat format,
                            int64_t minimum = 1, Deadline latest = Deadline::never()) {
  const int64_t count = to_integer(text);
  const WallTime origin = format.absolute ? WallTime() : call.now();
  auto deadline = Deadline::after(origin, count, format.unit);
  if (count < minimum || !deadline || *deadline > latest) {
    fail("ERR invalid expire time in '{}' command", call.command.name);
  }
  return *deadline;
}

// The option `EX seconds | PX milliseconds | EXAT time | PXAT time | KEYWORD`, where the keyword is
// KEEPTTL or PERSIST. The same choice may be repeated, but not mixed with another.
class LifetimeOption {
 public:
  explicit LifetimeOption(std::string_view keyword) : keyword_(keyword) {}

  // Takes the option if it is next.
  bool take(Options& options) {
    const Arguments rest = options.rest();
    if (const TimeFormat* format = rest.size() > 1 ? time_format_named(rest[0]) : nullptr) {
      if (has_keyword_ || (has_time() && format_ != format)) fail_syntax();
      format_ = format;
      time_ = options.next(2).back();
      return true;
    }
    if (!options.take(keyword_)) return false;
    if (has_time()) fail_syntax();
    return has_keyword_ = true;
  }

  bool has_time() const { return format_ != nullptr; }
  bool has_keyword() const { return has_keyword_; }

  // Never, without a time.
  Deadline deadline(const Call& call) const {
    return has_time() ? to_deadline(call, time_, *format_) : Deadline::never();
  }

 private:
  std::string_view keyword_;
  const TimeFormat* format_ = nullptr;
  std::string_view time_;
  bool has_keyword_ = false;
};

// The conditions NX, XX, GT and LT of the EXPIRE family.
struct ExpireCondition {
  bool if_unset = false;
  bool if_set = false;
  bool if_later = false;
  bool if_earlier = false;

  // Takes one condition if it is next.
  bool take(Options& options);

  bool allows(Deadline current, Deadline wanted) const {
    return !(if_unset && current.is_set()) && !(if_set && !current.is_set()) &&
           !(if_later && wanted <= current) && !(if_earlier && wanted >= current);
  }
};

// The time left, or the deadline itself, as the TTL family replies. Needs deadline.is_set().
std::chrono::milliseconds reading_of(Deadline deadline, TimeFormat format, WallTime now);

// For a command that would give a set or a sorted set deadlines, which Redis cannot follow.
void require_mayfly_replicas(const Call& call);

// For PERSIST, as a command or an option.
void require_right_to_last(const Key& key);

// These change a key and record the effect. A deadline that leaves no time deletes the key.
void change_deadline(Call& call, Key& key, Deadline deadline);
void delete_key(Call& call, Key& key);

// Without a deadline, the key keeps the one that it has.
void store_string(Call& call, Key& key, std::string_view value, std::optional<Deadline> given,
                  Event event = "set");

}  // namespace mayfly
