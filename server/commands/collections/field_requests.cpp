#include "server/commands/collections/field_requests.hpp"

#include <algorithm>

namespace mayfly {
namespace {

constexpr std::string_view kRepeatedFields = "ERR FIELDS keyword specified multiple times";

// Redis keeps a field's deadline in 46 bits, which last until the year 4199.
Deadline to_field_deadline(const Call& call, std::string_view text, TimeFormat format) {
  constexpr Deadline kLatest = Deadline::from_bits((uint64_t{1} << 46) - 1);
  if (to_integer(text) < 0) fail("ERR invalid expire time, must be >= 0");
  return to_deadline(call, text, format, 0, kLatest);
}

Arguments take_fields(Options& options, size_t width, int64_t most, std::string_view error) {
  const size_t count = to_integer_between(options.next(), 1, most, error);
  if (count > options.rest().size() / width) fail("ERR wrong number of arguments");
  return options.next(count * width);
}

[[noreturn]] void fail_unknown(std::string_view word) {
  fail("ERR unknown argument: {}", excerpt(word));
}

}  // namespace

Arguments to_fields(Arguments arguments) {
  if (!is_keyword(arguments[2], "FIELDS")) {
    fail("ERR Mandatory argument FIELDS is missing or not at the right position");
  }
  const size_t count = to_integer_between(arguments[3], 1, INT64_MAX,
                                          "ERR Number of fields must be a positive integer");
  if (count != arguments.size() - 4) {
    fail("ERR The `numfields` parameter must match the number of arguments");
  }
  return arguments.subspan(4);
}

FieldExpiryRequest::FieldExpiryRequest(const Call& call, TimeFormat format)
    : deadline(to_field_deadline(call, call.args[2], format)) {
  for (Options options(call.args, 3); !options.done();) {
    if (options.take("FIELDS")) {
      if (!fields.empty()) fail("{}", kRepeatedFields);
      if (options.rest().size() < 2) {
        fail("ERR FIELDS requires at least numfields and one field argument");
      }
      fields =
          take_fields(options, 1, INT32_MAX, "ERR Parameter `numFields` should be greater than 0");
    } else if (!condition.take(options)) {
      fail_unknown(options.next());
    }
  }
  if (fields.empty()) fail("ERR missing FIELDS argument");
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
      if (!fields.empty()) fail("{}", kRepeatedFields);
      if (options.done()) fail_arity(call.command.name);
      fields = take_fields(options, sets ? 2 : 1, INT32_MAX, "ERR invalid number of fields");
    } else if (const TimeFormat* format = time_format_named(word)) {
      check_first_lifetime();
      if (options.done()) fail("ERR missing expire time");
      deadline = to_field_deadline(call, options.next(), *format);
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
