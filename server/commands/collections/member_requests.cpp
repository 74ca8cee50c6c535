#include "server/commands/collections/member_requests.hpp"

#include <algorithm>

#include "server/member_words.hpp"

namespace mayfly {
namespace {

[[noreturn]] void fail_repeated(std::string_view keyword) {
  fail("ERR {} keyword specified multiple times", keyword);
}

// Redis keeps a field's deadline in 46 bits, which last until the year 4199.
Deadline to_member_deadline(const Call& call, std::string_view text, TimeFormat format) {
  constexpr Deadline kLatest = Deadline::from_bits((uint64_t{1} << 46) - 1);
  if (to_integer(text) < 0) fail("ERR invalid expire time, must be >= 0");
  return to_deadline(call, text, format, 0, kLatest);
}

Arguments take_names(Options& options, size_t width, std::string_view error) {
  const size_t count = to_integer_between(options.next(), 1, INT32_MAX, error);
  if (count > options.rest().size() / width) fail("ERR wrong number of arguments");
  return options.next(count * width);
}

[[noreturn]] void fail_unknown(std::string_view word) {
  fail("ERR unknown argument: {}", excerpt(word));
}

}  // namespace

Arguments to_member_names(Arguments arguments, ValueType type) {
  const MemberWords words = member_words(type);
  if (!is_keyword(arguments[2], words.keyword)) {
    fail("ERR Mandatory argument {} is missing or not at the right position", words.keyword);
  }
  const int64_t count = parse_integer(arguments[3]).value_or(0);
  if (count < 1) fail("ERR Number of {}s must be a positive integer", words.noun);
  if (count != std::ssize(arguments) - 4) {
    fail("ERR The `num{}s` parameter must match the number of arguments", words.noun);
  }
  return arguments.subspan(4);
}

MemberExpiryRequest::MemberExpiryRequest(const Call& call, ValueType type, TimeFormat format)
    : deadline(to_member_deadline(call, call.args[2], format)) {
  const MemberWords words = member_words(type);
  for (Options options(call.args, 3); !options.done();) {
    if (options.take(words.keyword)) {
      if (!names.empty()) fail_repeated(words.keyword);
      if (options.rest().size() < 2) {
        fail("ERR {0} requires at least num{1}s and one {1} argument", words.keyword, words.noun);
      }
      names = take_names(options, 1,
                         type == ValueType::Hash
                             ? "ERR Parameter `numFields` should be greater than 0"
                             : "ERR Parameter `numMembers` should be greater than 0");
    } else if (!condition.take(options)) {
      fail_unknown(options.next());
    }
  }
  if (names.empty()) fail("ERR missing {} argument", words.keyword);
  const bool chosen[] = {condition.if_unset, condition.if_set, condition.if_later,
                         condition.if_earlier};
  if (std::ranges::count(chosen, true) > 1) fail("ERR Multiple condition flags specified");
}

FieldAccessRequest::FieldAccessRequest(const Call& call, Kind kind) {
  const bool sets = kind == Kind::Set;
  const std::string_view keyword = sets ? "KEEPTTL" : "PERSIST";
  const auto check_first_lifetime = [&] {
    if (!deadline.is_set() && !has_keyword) return;
    fail("ERR Only one of EX, PX, EXAT, PXAT or {} arguments can be specified", keyword);
  };
  for (Options options(call.args, 2); !options.done();) {
    const std::string_view word = options.next();
    if (is_keyword(word, "FIELDS")) {
      if (!fields.empty()) fail_repeated("FIELDS");
      if (options.done()) fail_arity(call.command.name);
      fields = take_names(options, sets ? 2 : 1, "ERR invalid number of fields");
    } else if (const TimeFormat* format = time_format_named(word)) {
      check_first_lifetime();
      if (options.done()) fail("ERR missing expire time");
      deadline = to_member_deadline(call, options.next(), *format);
    } else if (is_keyword(word, keyword)) {
      check_first_lifetime();
      has_keyword = true;
    } else if (sets && (is_keyword(word, "FXX") || is_keyword(word, "FNX"))) {
      if (must_exist) fail("ERR Only one of FXX or FNX arguments can be specified");
      must_exist = is_keyword(word, "FXX");
    } else {
      fail_unknown(word);
    }
  }
  if (fields.empty()) fail("ERR missing FIELDS argument");
}

}  // namespace mayfly
