// What random comparison with Redis cannot pin: large values, corrupt ones, and Redis's mistakes.
#include <algorithm>
#include <bitset>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "commands/test_engine.hpp"
#include "server/commands/geo/geohash.hpp"
#include "support/workload/grammar.hpp"

namespace mayfly::test {
namespace {

using namespace std::string_literals;
using Bitmaps = EngineTest;
using HyperLogLogs = EngineTest;
using Geo = EngineTest;

std::string random_bytes(Dice& dice, size_t size) {
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(dice.below(256));
  return bytes;
}

TEST_F(Bitmaps, CountsOfLongRangesEqualThoseOfSingleBits) {
  Dice dice(1);
  const std::string bytes = random_bytes(dice, 20'000);
  std::string digits;
  for (const char byte : bytes) digits += std::bitset<8>(byte).to_string();
  run_request({"SET", "k", bytes});
  for (int round = 0; round < 100; ++round) {
    const auto first = static_cast<int>(dice.below(digits.size()));
    const auto last = first + static_cast<int>(dice.below(digits.size() - first));
    EXPECT_EQ(run(fmt::format("BITCOUNT k {} {} BIT", first, last)).integer(),
              std::count(digits.begin() + first, digits.begin() + last + 1, '1'));
  }
}

TEST_F(Bitmaps, ALongResultMayReplaceItsOwnSourceAndLosesTheDeadline) {
  Dice dice(2);
  std::string result = random_bytes(dice, 100'003);
  const std::string shorter = random_bytes(dice, 50'001);
  run_request({"SET", "a", result, "EX", "100"});
  run_request({"SET", "b", shorter});
  expect("BITOP XOR a a b missing", ":100003");
  for (size_t i = 0; i < shorter.size(); ++i) result[i] = static_cast<char>(result[i] ^ shorter[i]);
  EXPECT_TRUE(run("GET a").text == result);
  expect("TTL a", ":-1");
}

TEST_F(Bitmaps, FieldArithmeticDoesNotOverflow) {
  expect("BITFIELD k SET u8 #4611686018427387904 1", "-ERR bit offset is not an integer...");
  expect("BITFIELD k OVERFLOW SAT SET i8 0 -9223372036854775808 GET i8 0", "*[:0, :-128]");
}

std::string sparse_header() {
  return "HYLL\1"s + std::string(10, '\0') + '\x80';
}

TEST_F(HyperLogLogs, EstimatesStayWithinThreePercentInBothForms) {
  for (int seen = 0; seen < 50'000;) {
    Request request{"PFADD", "k"};
    for (int i = 0; i < 500; ++i) request.push_back(std::to_string(seen++));
    run_request(request);
    EXPECT_NEAR(static_cast<double>(run("PFCOUNT k").integer()), seen, seen * 0.03);
    EXPECT_EQ(run("STRLEN k").integer() == 12'304, seen >= 2000) << seen;
  }
}

TEST_F(HyperLogLogs, ACommandThatMeetsCorruptionChangesNothing) {
  Dice dice(3);
  int refusals = 0;
  for (int round = 0; round < 300; ++round) {
    const std::string sketch = sparse_header() + random_bytes(dice, dice.below(round + 1));
    for (const char* command : {"PFADD k a b c d e f g h", "PFCOUNT k", "PFMERGE k k"}) {
      run_request({"SET", "k", sketch});
      if (!run(command).is_error()) continue;
      ++refusals;
      ASSERT_EQ(run("GET k").text, sketch) << command;
    }
  }
  EXPECT_GT(refusals, 600);
}

TEST_F(HyperLogLogs, TheLongestValidSketchCanBeChanged) {
  std::string sketch = sparse_header();
  for (int i = 0; i < 16'384; ++i) sketch += "\x40\0"s;
  run_request({"SET", "k", sketch, "EX", "100"});
  expect("PFADD k a b c", ":1");
  expect("PFCOUNT k", ":3");
  expect("TTL k", ":100");

  run_request({"SET", "k", sketch + sketch});
  expect("PFADD k a", "-INVALIDOBJ Corrupted HLL object detected");
}

TEST_F(Geo, ASearchFindsExactlyTheMembersWithinItsRadius) {
  constexpr int kMembers = 400;
  Dice dice(4);
  const auto within = [&](double reach) {
    return reach * (static_cast<double>(dice.below(2'000'001)) / 1e6 - 1);
  };
  for (int member = 0; member < kMembers; ++member) {
    const double offset = within(5);
    const double longitude = offset < 0 ? 180 + offset : offset - 180;
    run(fmt::format("GEOADD k {} {} {}", longitude, 55 + within(5), member));
  }
  for (int centre = 0; centre < 30; ++centre) {
    const double radius = 200'000 + within(199'000);
    std::set<std::string> expected;
    for (int member = 0; member < kMembers; ++member) {
      const double meters = std::stod(run(fmt::format("GEODIST k {} {}", centre, member)).text);
      if (meters <= radius) expected.insert(std::to_string(member));
    }
    std::set<std::string> found;
    const RespValue reply = run(fmt::format("GEORADIUSBYMEMBER k {} {} m", centre, radius));
    for (const RespValue& member : reply.elements) found.insert(member.text);
    EXPECT_EQ(found, expected);
  }
}

TEST_F(Geo, AnyScoreStandsForAPositionOnTheMap) {
  const auto geohash_of = [](double score) {
    const auto text = geo::geohash_text(geo::position_of(score));
    return std::string(text.begin(), text.end());
  };
  EXPECT_EQ(geohash_of(-5), "bp05b5048p0");
  EXPECT_EQ(geohash_of(1e17), "bp05b5048p0");
  EXPECT_EQ(geohash_of(INFINITY), "00bh0hbj200");
}

}  // namespace
}  // namespace mayfly::test
