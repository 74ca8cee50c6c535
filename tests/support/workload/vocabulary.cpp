#include <memory>

#include "support/workload/family.hpp"

namespace mayfly::test {
namespace {

using namespace std::string_literals;

void define_numbers(Grammar& grammar) {
  grammar.define("small", between(-12, 12));
  grammar.define("extreme",
                 one_of({"9223372036854775807", "9223372036854775806", "-9223372036854775808",
                         "-9223372036854775807", "4611686018427387904", "-2147483649"}));
  grammar.define("not-integer", one_of({"", "-0", "+1", "01", " 1", "1 ", "1.0", "1e2", "0x10", "-",
                                        "1\0"s, "9223372036854775808", "-9223372036854775809"}));
  grammar.define("integer", "<small> | ~<extreme> | ~<not-integer>");
  grammar.define("fraction", one_of({"0.1", "-0.1", "1.5", "-2.25", "3.0e3", ".5", "5.", "1e-5"}));
  grammar.define("odd-float", one_of({"inf", "-inf", "+Infinity", "nan", "-0.0", "1e17", "1e308",
                                      "1e4932", "1e5000", "1e-30", "1e-5000", "0x1p3", "1e", "1,5",
                                      "1.2345678901234567890123"}));
  grammar.define("float", "<fraction> | <integer> | ~<odd-float> | ~<odd-float>");
}

void define_strings(Grammar& grammar) {
  // Few keys, so that commands meet each other's data.
  grammar.define("plain-key", one_of({"k1", "k2", "k3", "K1", "user:1", "user:2"}));
  grammar.define("odd-key", one_of({"", "a\0b"s, "\r\n\xff", "k*", std::string(255, 'k'),
                                    std::string(256, 'k'), std::string(1000, 'k')}));
  grammar.define("collection-key", one_of({"hash1", "hash2", "list2", "set1", "zset2"}));
  grammar.define("key", "<plain-key> | ~<odd-key> | ~<collection-key> | ~<collection-key>");
  grammar.define("pattern", one_of({"*", "k?", "k*", "*1", "[kK]1", "[^k]*", "k[1-2]", "k[3-1]",
                                    "k\\*", "user:*", "*:*2", "k1", "", "k[", "k[1", "\\", "a?b"}));

  const std::string bytes = "abc 01\0\r\n\xff"s;
  grammar.define("short-text", text_of(bytes, 0, 50));
  grammar.define("text-near-255", text_of(bytes, 230, 270));
  grammar.define("text-near-16k", text_of(bytes, 16'350, 16'400));
  grammar.define("text", "<short-text> | ~<text-near-255> | ~<text-near-255> | ~<text-near-16k>");
}

// No outcome may depend on timing. So a deadline is either long past or far ahead, and no two
// lifetimes are close to each other, lest GT and LT turn on the moment at which each was set.
// Absolute deadlines are few, so that they do tie.
void define_times(Grammar& grammar) {
  constexpr std::int64_t kSlots = 1'000'003;
  constexpr std::int64_t kStride = 618'041;  // Visits every slot, jumping both up and down.
  constexpr std::int64_t kSlotSeconds = 1000;
  const auto lifetime = [slot = std::make_shared<std::int64_t>()](std::int64_t per_second) {
    return [=](Dice&) {
      *slot = (*slot + kStride) % kSlots;
      return std::to_string((*slot + 1) * kSlotSeconds * per_second);
    };
  };
  const std::int64_t start = kFixedDeadlinesStart.count();
  grammar.define("far-seconds", lifetime(1));
  grammar.define("far-milliseconds", lifetime(1000));
  grammar.define("far-unix-seconds", between(start, start + 2));
  grammar.define("far-unix-milliseconds", between(start * 1000 + 498, start * 1000 + 501));

  grammar.define("past", kPastUnixTime);
  grammar.define("bad-time", "0 | -1 | -1000 | -9223372036854775808 | <not-integer>");
  grammar.define("too-many-seconds", "9223372036854776 | 9223372036854775807 | -9223372036854776");
  grammar.define("seconds",
                 "<far-seconds> | ~<bad-time> | ~(<too-many-seconds> | 9223372036854775)");
  grammar.define("milliseconds", "<far-milliseconds> | ~<bad-time> | ~9223372036854775807");
  grammar.define(
      "unix-seconds",
      "<far-unix-seconds> | ~<past> | ~<bad-time> | ~(<too-many-seconds> | 9223372036854775)");
  grammar.define("unix-milliseconds",
                 "<far-unix-milliseconds> | ~<past> | ~<bad-time> | "
                 "~(9223372036854775807 | 281474976710656 | 281474976710655)");
  grammar.define(
      "expiry",
      "EX <seconds> | PX <milliseconds> | EXAT <unix-seconds> | PXAT <unix-milliseconds>");
}

}  // namespace

void define_vocabulary(Grammar& grammar) {
  define_numbers(grammar);
  define_strings(grammar);
  define_times(grammar);
}

}  // namespace mayfly::test
