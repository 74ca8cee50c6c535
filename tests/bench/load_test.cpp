// The benchmark's figures are only as good as its requests and its count of replies.
#include <set>

#include <gtest/gtest.h>

#include "bench/latencies.hpp"
#include "bench/reply_scanner.hpp"
#include "bench/request_batch.hpp"
#include "support/resp_value.hpp"

namespace mayfly::bench {
namespace {

using test::encode_request;

TEST(ReplyScanner, CountsEveryShapeHoweverTheStreamIsSplit) {
  const std::vector<std::string_view> replies{"+OK\r\n",
                                              ":-1\r\n",
                                              "$5\r\n-\r\n_\n\r\n",
                                              "$0\r\n\r\n",
                                              "*0\r\n",
                                              "$-1\r\n",
                                              "*-1\r\n",
                                              "_\r\n",
                                              "=5\r\ntxt:a\r\n",
                                              "%1\r\n+a\r\n~2\r\n,1.5\r\n*2\r\n#t\r\n$1\r\nb\r\n",
                                              ">1\r\n(12\r\n"};
  for (const std::string_view reply : replies) {
    for (size_t split = 0; split < reply.size(); ++split) {
      ReplyScanner scanner({.nulls_expected = true});
      EXPECT_EQ(scanner.feed(reply.substr(0, split)), 0U) << reply;
      EXPECT_EQ(scanner.feed(std::string(reply.substr(split)).append(reply)), 2U) << reply;
    }
  }
}

TEST(ReplyScanner, RejectsErrorsAndMissesAtAnyDepth) {
  for (const char* reply :
       {"-ERR no\r\n", "!2\r\nno\r\n", "$-1\r\n", "*2\r\n:1\r\n_\r\n", ":0\r\n"}) {
    EXPECT_THROW(ReplyScanner({.integer = "0"}).feed(reply), std::runtime_error) << reply;
  }
  EXPECT_THROW(ReplyScanner({}).feed("-ERR unknown command 'X'\r\n"), UnknownCommand);
}

TEST(RequestBatch, AscendingOrderPairsEveryKeyWithEveryMember) {
  const std::vector<std::string> templates{"SADD a:{key}! {member}"};
  RequestBatch batch(templates, 2, {.keys = 2, .members = 2, .first_key = 1234567890},
                     Order::Ascending);
  for (const char* member : {"member:0000000000", "member:0000000001"}) {
    EXPECT_EQ(batch.next(2), encode_request({"SADD", "a:key:1234567890!", member}) +
                                 encode_request({"SADD", "a:key:1234567891!", member}));
  }
}

TEST(RequestBatch, RandomOrderReachesEveryKeyAndNoOther) {
  const std::vector<std::string> templates{"GET {key}"};
  RequestBatch random(templates, 1, {.keys = 50}, Order::Random);
  RequestBatch ascending(templates, 1, {.keys = 50}, Order::Ascending);
  std::set<std::string> drawn;
  std::set<std::string> all;
  for (int draw = 0; draw < 1000; ++draw) {
    drawn.emplace(random.next(1));
    all.emplace(ascending.next(1));
  }
  EXPECT_EQ(all.size(), 50U);
  EXPECT_EQ(drawn, all);
}

TEST(RequestBatch, ShuffledOrderReachesEachPairOfKeyAndMemberOnce) {
  const std::vector<std::string> templates{"SREM {key} {index}"};
  RequestBatch batch(templates, 1, {.keys = 20, .members = 8}, Order::Shuffled);
  std::set<std::string> drawn;
  for (int draw = 0; draw < 160; ++draw) drawn.emplace(batch.next(1));
  EXPECT_EQ(drawn.size(), 160U);
}

// Among 10,000 keys at a skew of 1.2, the first has a share of 1 / 4.8.
TEST(RequestBatch, SkewedDrawsFavourTheFirstKeyAsZipfSays) {
  const std::vector<std::string> templates{"GET {key}"};
  RequestBatch batch(templates, 1, {.keys = 10'000, .skew = 1.2}, Order::Random);
  int firsts = 0;
  for (int draw = 0; draw < 20'000; ++draw) firsts += batch.next(1).contains("key:0000000000");
  EXPECT_NEAR(firsts, 20'000 / 4.8, 200);
}

TEST(Latencies, QuantilesWeighEachWaitByItsCount) {
  Latencies waits;
  waits.record(std::chrono::microseconds(10), 99);
  waits.record(std::chrono::microseconds(700));
  EXPECT_EQ(waits.quantile_microseconds(0.5), 10);
  EXPECT_EQ(waits.quantile_microseconds(1), 700);
}

}  // namespace
}  // namespace mayfly::bench
