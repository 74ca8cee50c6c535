#include "protocol/words.hpp"

#include <gtest/gtest.h>

namespace mayfly {
namespace {

using Words = std::vector<std::string>;

TEST(Words, SplitOnAnyRunOfSpace) {
  EXPECT_EQ(split_words(" set\ta  b \r\n"), Words({"set", "a", "b"}));
  EXPECT_EQ(split_words("  "), Words{});
}

TEST(Words, QuotesGroupAndEscape) {
  EXPECT_EQ(split_words(R"("a b" "\x41\n\q\xZ" 'it\'s\n' "" x"y z")"),
            Words({"a b", "A\nqxZ", "it's\\n", "", "xy z"}));
}

TEST(Words, AQuoteMustCloseAndEndItsWord) {
  for (const char* line : {R"("open)", "'open", R"("a"b)", "'a'b", R"("a\")"}) {
    EXPECT_EQ(split_words(line), std::nullopt) << line;
  }
}

TEST(Words, QuotingRoundTripsEveryByte) {
  std::string bytes;
  for (int byte = 0; byte < 256; ++byte) bytes += static_cast<char>(byte);
  EXPECT_EQ(split_words(quote(bytes)), Words{bytes});
  EXPECT_EQ(quote("a\"\n\x01"), R"("a\"\n\x01")");
}

}  // namespace
}  // namespace mayfly
