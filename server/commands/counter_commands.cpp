#include <cmath>
#include <limits>

#include "server/commands/families.hpp"
#include "server/commands/lifetime.hpp"

namespace mayfly {
namespace {

void add_to_counter(Call& call, int64_t increment) {
  Key key = call.modify(call.args[1], ValueType::String);
  int64_t value = key ? to_integer(key.string()) : 0;
  if (__builtin_add_overflow(value, increment, &value)) {
    fail("ERR increment or decrement would overflow");
  }
  key.set_string(IntegerText(value), key.deadline(), "incrby");
  call.reply.integer(value);
}

void incr(Call& call) {
  add_to_counter(call, 1);
}

void decr(Call& call) {
  add_to_counter(call, -1);
}

void incrby(Call& call) {
  add_to_counter(call, to_integer(call.args[2]));
}

void decrby(Call& call) {
  const int64_t decrement = to_integer(call.args[2]);
  if (decrement == INT64_MIN) fail("ERR decrement would overflow");
  add_to_counter(call, -decrement);
}

void incrbyfloat(Call& call) {
  Key key = call.modify(call.args[1], ValueType::String);
  const long double value = key ? to_long_double(key.string()) : 0;
  const long double sum = value + to_long_double(call.args[2]);
  if (!std::isfinite(sum)) fail("ERR increment would produce NaN or Infinity");

  const std::string text = format_long_double(sum);
  store_string(call, key, text, std::nullopt, "incrbyfloat");
  call.reply.bulk(text);
}

// INCREX counts in one of these two.
struct IntegerArithmetic {
  using Number = int64_t;
  using Wide = __int128_t;
  static constexpr std::string_view kInvalid = "is not an integer or out of range";
  static constexpr Event kEvent = "incrby";

  static std::optional<Number> parse(std::string_view text) { return parse_integer(text); }
  static void check_stored(Number /*value*/) {}
  static Number difference(Number after, Number before) {
    Number result = 0;
    if (__builtin_sub_overflow(after, before, &result))
      fail("ERR applied increment would overflow");
    return result;
  }
  static IntegerText format(Number value) { return IntegerText(value); }
  static void reply(ReplyWriter& reply, Number value) { reply.integer(value); }
};

struct FloatArithmetic {
  using Number = long double;
  using Wide = long double;
  static constexpr std::string_view kInvalid = "is not a valid float";
  static constexpr Event kEvent = "incrbyfloat";

  static std::optional<Number> parse(std::string_view text) { return parse_long_double(text); }
  static void check_stored(Number value) {
    if (std::isinf(value)) fail("ERR value cannot be Infinity");
  }
  static Number difference(Number after, Number before) {
    if (!std::isfinite(after - before)) fail("ERR applied increment would be Infinity");
    return after - before;
  }
  static std::string format(Number value) { return format_long_double(value); }
  static void reply(ReplyWriter& reply, Number value) { reply.decimal(format(value)); }
};

template <class Arithmetic>
typename Arithmetic::Number to_number(std::string_view text, std::string_view role) {
  auto number = Arithmetic::parse(text);
  if (!number) fail("ERR {} {}", role, Arithmetic::kInvalid);
  return *number;
}

struct IncrexOptions {
  std::optional<int64_t> by_integer;
  std::optional<long double> by_float;
  std::optional<std::string_view> lower_bound;
  std::optional<std::string_view> upper_bound;
  bool saturates = false;
  bool keeps_existing_deadline = false;
  LifetimeOption lifetime{"PERSIST"};

  // No option may be given twice.
  explicit IncrexOptions(Options options) {
    while (!options.done()) {
      const bool has_increment = by_integer || by_float;
      const bool has_lifetime = lifetime.has_time() || lifetime.has_keyword();
      if (!has_increment && options.take("BYINT", 1)) {
        by_integer = to_number<IntegerArithmetic>(options.next(), "Increment");
      } else if (!has_increment && options.take("BYFLOAT", 1)) {
        by_float = to_number<FloatArithmetic>(options.next(), "Increment");
        if (std::isinf(*by_float)) fail("ERR BYFLOAT increment cannot be Infinity");
      } else if (!lower_bound && options.take("LBOUND", 1)) {
        lower_bound = options.next();
      } else if (!upper_bound && options.take("UBOUND", 1)) {
        upper_bound = options.next();
      } else if (!saturates && options.take("SATURATE")) {
        saturates = true;
      } else if (!keeps_existing_deadline && options.take("ENX")) {
        keeps_existing_deadline = true;
      } else if (has_lifetime || !lifetime.take(options)) {
        fail_syntax();
      }
      if (keeps_existing_deadline && lifetime.has_keyword()) fail_syntax();
    }
  }
};

template <class Arithmetic, class Number = typename Arithmetic::Number>
void increx_by(Call& call, const IncrexOptions& options, Number increment) {
  using Limits = std::numeric_limits<Number>;
  const Number low = options.lower_bound ? to_number<Arithmetic>(*options.lower_bound, "LBOUND")
                                         : Limits::lowest();
  const Number high =
      options.upper_bound ? to_number<Arithmetic>(*options.upper_bound, "UBOUND") : Limits::max();
  if (low > high) fail("ERR LBOUND can't be greater than UBOUND");
  if (options.keeps_existing_deadline && !options.lifetime.has_time()) {
    fail("ERR ENX flag requires an expiration");
  }
  const Deadline deadline = options.lifetime.deadline(call);

  Key key = call.modify(call.args[1], ValueType::String);
  const Number before = key ? to_number<Arithmetic>(key.string(), "value") : 0;
  Arithmetic::check_stored(before);
  if (options.lifetime.has_keyword()) require_right_to_last(key);

  using Wide = typename Arithmetic::Wide;
  const Wide sum = Wide{before} + increment;
  const Wide bounded = std::clamp<Wide>(sum, low, high);
  const bool applies =
      options.saturates || (bounded == sum && sum <= Limits::max() && sum >= Limits::lowest());
  const Number after = applies ? static_cast<Number>(bounded) : before;
  const Number applied = Arithmetic::difference(after, before);
  if (applies) {
    const bool keeps_deadline =
        options.keeps_existing_deadline
            ? key.deadline().is_set()
            : !options.lifetime.has_time() && !options.lifetime.has_keyword();
    const bool persists = options.lifetime.has_keyword() && key.deadline().is_set();
    store_string(call, key, Arithmetic::format(after),
                 keeps_deadline ? std::nullopt : std::optional(deadline), Arithmetic::kEvent);
    if (persists) key.commit("persist");
  }
  call.reply.array(2);
  Arithmetic::reply(call.reply, after);
  Arithmetic::reply(call.reply, applied);
}

void increx(Call& call) {
  const IncrexOptions options(Options(call.args, 2));
  if (options.by_float) return increx_by<FloatArithmetic>(call, options, *options.by_float);
  increx_by<IntegerArithmetic>(call, options, options.by_integer.value_or(1));
}

}  // namespace

void add_counter_commands(CommandTable& table) {
  constexpr CommandFlags kCounts = kWrite | kDenyOom | kFast;
  constexpr KeySpec kCounter = key_at(1, kRW | kAccess | kUpdate);
  // clang-format off
  table.add(Group::String, {
    {.name = "incr", .arity = 2, .flags = kCounts, .keys = {kCounter}, .since = "1.0.0",
     .syntax = "key", .summary = "Adds one to a counter.", .handler = incr},
    {.name = "decr", .arity = 2, .flags = kCounts, .keys = {kCounter}, .since = "1.0.0",
     .syntax = "key", .summary = "Takes one from a counter.", .handler = decr},
    {.name = "incrby", .arity = 3, .flags = kCounts, .keys = {kCounter}, .since = "1.0.0",
     .syntax = "key increment:integer", .summary = "Adds an integer to a counter.",
     .handler = incrby},
    {.name = "decrby", .arity = 3, .flags = kCounts, .keys = {kCounter}, .since = "1.0.0",
     .syntax = "key decrement:integer", .summary = "Takes an integer from a counter.",
     .handler = decrby},
    {.name = "incrbyfloat", .arity = 3, .flags = kCounts, .keys = {kCounter}, .since = "2.6.0",
     .syntax = "key increment:double", .summary = "Adds a floating-point number to a counter.",
     .handler = incrbyfloat},
    {.name = "increx", .arity = -2, .flags = kCounts, .keys = {kCounter}, .since = "8.8.0",
     .syntax = "key [<BYFLOAT float:double | BYINT integer:integer>] [SATURATE]"
               " [LBOUND lowerbound] [UBOUND upperbound] [<EX seconds:integer"
               " | PX milliseconds:integer | EXAT unix-time-seconds:unix-time"
               " | PXAT unix-time-milliseconds:unix-time | PERSIST>] [ENX]",
     .summary = "Adds to a counter within bounds, and sets its deadline.", .handler = increx},
  });
  // clang-format on
}

}  // namespace mayfly
