#include <cmath>
#include <limits>

#include <gtest/gtest.h>

#include "expire/random.hpp"
#include "protocol/ascii.hpp"
#include "protocol/glob.hpp"
#include "protocol/input_buffer.hpp"
#include "protocol/reply_writer.hpp"
#include "protocol/request_parser.hpp"
#include "support/drain.hpp"
#include "support/resp_value.hpp"

namespace mayfly::test {
namespace {

using namespace std::string_literals;

constexpr RequestLimits kLimits{.max_bulk_bytes = 1 << 20};

std::string random_text(Random& random, size_t size, std::string_view alphabet = "abcdefg\r\n$*") {
  std::string text(size, ' ');
  for (char& c : text) c = alphabet[random.below(alphabet.size())];
  return text;
}

// Parses as a connection does, and keeps what it has found.
class Reader {
 public:
  explicit Reader(RequestLimits limits = kLimits) : limits_(limits) {}

  Reader& feed(std::string_view bytes) {
    input_.append(bytes);
    while (verdict.empty()) {
      ArgumentBuffer arguments;
      const auto [status, size] = parser_.parse(input_.unread(), limits_, progress, arguments);
      if (status == RequestParser::Status::Incomplete) break;
      if (status == RequestParser::Status::Complete) {
        requests.emplace_back(arguments.views.begin(), arguments.views.end());
        input_.consume(size);
      } else {
        verdict = status == RequestParser::Status::Http ? "HTTP" : parser_.error();
      }
    }
    return *this;
  }

  Reader& trickle(std::string_view bytes) {
    const size_t step = bytes.size() > 1000 ? 997 : 1;
    for (size_t at = 0; at < bytes.size(); at += step) feed(bytes.substr(at, step));
    return *this;
  }

  std::vector<Request> requests;
  std::string verdict;  // Why the client is to be dropped.
  ParseProgress progress;

 private:
  RequestLimits limits_;
  InputBuffer input_;
  RequestParser parser_;
};

void expect_verdicts(RequestLimits limits,
                     const std::vector<std::pair<std::string, std::string>>& cases) {
  for (const auto& [bytes, verdict] : cases) {
    SCOPED_TRACE(bytes.substr(0, 40));
    EXPECT_EQ(Reader(limits).feed(bytes).verdict, verdict);
    EXPECT_EQ(Reader(limits).trickle(bytes).verdict, verdict);
  }
}

TEST(RequestParser, GivesTheSameRequestsWhereverTheBytesAreSplit) {
  std::vector<Request> expected = {{"PING"},
                                   {"SET", "", "a\0\r\n$1\r\n"s},
                                   {"SET", std::string(10, 'k'), std::string(100, 'v')},
                                   Request(11, "x")};
  std::string bytes;
  for (const Request& request : expected) bytes += encode_request(request);
  bytes += "*0\r\n*-1\r\n\r\nSET \"a b\" '\\x'\r\nPING\n";
  expected.insert(expected.end(), {{}, {}, {}, {"SET", "a b", "\\x"}, {"PING"}});

  for (size_t cut = 0; cut <= bytes.size(); ++cut) {
    ASSERT_EQ(Reader().feed(bytes.substr(0, cut)).feed(bytes.substr(cut)).requests, expected)
        << cut;
  }
  EXPECT_EQ(Reader().trickle(bytes).requests, expected);
}

TEST(RequestParser, RejectsMalformedFramesInRedisWords) {
  const std::string endless(70'000, '1');
  expect_verdicts(kLimits, {{"*x\r\n", "invalid multibulk length"},
                            {"*\r\n", "invalid multibulk length"},
                            {"*01\r\n", "invalid multibulk length"},
                            {"*+1\r\n", "invalid multibulk length"},
                            {"*2147483648\r\n", "invalid multibulk length"},
                            {"*99999999999999999999\r\n", "invalid multibulk length"},
                            {"*1\rx", "invalid multibulk length"},
                            {"*1\r\n:1\r\n", "expected '$', got ':'"},
                            {"*1\r\n$-1\r\n", "invalid bulk length"},
                            {"*1\r\n$04\r\n", "invalid bulk length"},
                            {"*1\r\n$4\r\nPINGxx", "invalid bulk length"},
                            {"SET \"a\r\n", "unbalanced quotes in request"},
                            {"*" + endless, "too big mbulk count string"},
                            {"*1\r\n$" + endless, "too big bulk count string"},
                            {endless, "too big inline request"}});
}

TEST(RequestParser, AcceptsLengthsUpToTheirLimits) {
  expect_verdicts(kLimits, {{"*2147483647\r\n", ""},
                            {"*1\r\n$1048576\r\n", ""},
                            {"*1\r\n$1048577\r\n", "invalid bulk length"},
                            {std::string(65'536, 'a') + "\n", ""},
                            {std::string(65'537, 'a') + "\n", "too big inline request"}});
  expect_verdicts({kLimits.max_bulk_bytes, false},
                  {{"*10\r\n$16384\r\n", ""},
                   {"*11\r\n", "unauthenticated multibulk length"},
                   {"*1\r\n$16385\r\n", "unauthenticated bulk length"}});
}

TEST(RequestParser, KnowsHttpButNotAnInlineGet) {
  expect_verdicts(kLimits, {{"POST / HTTP/1.1\r\n", "HTTP"},
                            {"GET /index.html HTTP/1.0\r\n", "HTTP"},
                            {"PRI * HTTP/2.0\r\n", "HTTP"},
                            {"host: example\r\n", "HTTP"},
                            {"GET /index.html\r\n", ""},
                            {"SET protocol HTTP/1.1\r\n", ""}});
}

TEST(RequestParser, RemembersHowFarAnUnfinishedRequestIsSound) {
  const ParseProgress progress = Reader().feed("*3\r\n$3\r\nSET\r\n$500\r\nab").progress;
  EXPECT_EQ(progress.checked_bytes, 13U);
  EXPECT_EQ(progress.missing_arguments, 2);
  EXPECT_EQ(progress.declared_bytes, 13U + 6 + 500 + 2);
}

TEST(RequestParser, JudgesDamagedInputAlikeWholeAndInPieces) {
  Random random(1);
  const std::string sound = encode_request({"SET", "key", std::string(12, 'v')}) + "GET k\r\n" +
                            encode_request({"GET", "key"});
  for (int round = 0; round < 1000; ++round) {
    std::string bytes = sound;
    bytes.replace(random.below(bytes.size()), random.below(3),
                  random_text(random, random.below(3), "*$-019\r\n\" "));
    Reader whole;
    Reader pieces;
    ASSERT_EQ(whole.feed(bytes).verdict, pieces.trickle(bytes).verdict) << bytes;
    ASSERT_EQ(whole.requests, pieces.requests) << bytes;
  }
}

TEST(InputBuffer, BehavesLikeAString) {
  Random random(2);
  const std::string source = random_text(random, 100'000);
  InputBuffer buffer;
  std::string model;
  for (int step = 0; step < 5000; ++step) {
    const std::span<char> room = buffer.prepare(random.below(2) * random.below(200'000));
    ASSERT_FALSE(room.empty());
    const size_t count = source.copy(room.data(), random.below(2) == 0 ? room.size() : 1, step);
    buffer.commit(count);
    model.append(source, step, count);

    const size_t consumed = random.below(4) == 0 ? model.size() : random.below(model.size());
    buffer.consume(consumed);
    model.erase(0, consumed);
    if (random.below(10) == 0) buffer.shrink();
    ASSERT_TRUE(buffer.unread() == model) << step;
  }
}

TEST(InputBuffer, GrowsWithWhatArrivesAndNotWithWhatIsDeclared) {
  constexpr size_t kDeclared = 9'000'000;
  InputBuffer buffer;
  EXPECT_EQ(buffer.prepare(kDeclared).size(), InputBuffer::kIdleBytes);
  while (buffer.unread().size() < kDeclared) {
    buffer.commit(std::min(buffer.prepare(kDeclared).size(), kDeclared - buffer.unread().size()));
    ASSERT_LE(buffer.capacity(), 4 * buffer.unread().size());
  }
  EXPECT_LE(buffer.capacity(), kDeclared * 2);

  buffer.consume(kDeclared);
  buffer.prepare();
  EXPECT_EQ(buffer.capacity(), InputBuffer::kIdleBytes);
}

TEST(OutputBuffer, BehavesLikeAString) {
  Random random(3);
  const std::string source = random_text(random, 300'000);
  OutputBuffer buffer;
  std::string model;
  for (int step = 0; step < 5000; ++step) {
    const size_t size = random.below(random.below(30) == 0 ? 290'000 : 513);
    const std::string_view bytes = std::string_view(source).substr(step, size);
    if (size <= OutputBuffer::kMaxReserveBytes && random.below(2) == 0) {
      buffer.commit(copy_bytes(bytes, buffer.reserve(size)));
    } else if (random.below(8) == 0 && size > 0) {
      const auto owner = std::make_shared<const std::string>(bytes);
      buffer.append_shared({owner, owner->data()}, size);
    } else {
      buffer.append(bytes);
    }
    model += bytes;
    if (random.below(4) != 0) continue;

    std::array<std::string_view, 3> pieces;
    std::string offered;
    for (const std::string_view piece : buffer.peek(pieces)) offered += piece;
    ASSERT_TRUE(model.starts_with(offered) && offered.empty() == model.empty()) << step;
    const size_t sent = random.below(2) == 0 ? offered.size() : random.below(offered.size());
    buffer.consume(sent);
    model.erase(0, sent);
    ASSERT_EQ(buffer.size(), model.size());
    if (model.empty() && random.below(2) == 0) buffer.release();
  }
  EXPECT_TRUE(drain(buffer) == model);
}

TEST(OutputBuffer, StopsGrowingAtItsLimit) {
  ReplyWriter writer;
  writer.buffer().set_limit(200'000);
  const std::string value(150'000, 'v');
  writer.bulk(value);
  EXPECT_FALSE(writer.buffer().overflowed());
  for (int i = 0; i < 10'000; ++i) {
    writer.bulk(i % 100 == 0 ? value : "short");
    ASSERT_LE(writer.buffer().capacity(), 400'000U);
  }
  EXPECT_TRUE(writer.buffer().overflowed());
}

TEST(OutputBuffer, CountsSharedBytesTowardsItsLimitAndLetsGoOfThem) {
  const auto owner = std::make_shared<const std::string>(150'000, 'v');
  OutputBuffer buffer;
  buffer.set_limit(200'000);
  buffer.append_shared({owner, owner->data()}, owner->size());
  EXPECT_EQ(drain(buffer), *owner);
  EXPECT_EQ(owner.use_count(), 1);
  for (int i = 0; i < 3; ++i) buffer.append_shared({owner, owner->data()}, owner->size());
  EXPECT_TRUE(buffer.overflowed());
  EXPECT_EQ(owner.use_count(), 1);
}

TEST(ReplyWriter, GivesEachProtocolTheNearestTypeThatItHas) {
  struct Case {
    void (*write)(ReplyWriter&);
    std::string_view resp2;
    std::string_view resp3 = resp2;
  };
  const std::vector<Case> cases = {
      {[](ReplyWriter& w) { w.ok(); }, "+OK\r\n"},
      {[](ReplyWriter& w) { w.error("ERR a\r\nb"); }, "-ERR a  b\r\n"},
      {[](ReplyWriter& w) { w.integer(INT64_MIN); }, ":-9223372036854775808\r\n"},
      {[](ReplyWriter& w) { w.bulk_array(Request{"a", ""}); }, "*2\r\n$1\r\na\r\n$0\r\n\r\n"},
      {[](ReplyWriter& w) { w.null(); }, "$-1\r\n", "_\r\n"},
      {[](ReplyWriter& w) { w.null_array(); }, "*-1\r\n", "_\r\n"},
      {[](ReplyWriter& w) { w.decimal(1.5); }, "$3\r\n1.5\r\n", ",1.5\r\n"},
      {[](ReplyWriter& w) { w.verbatim("a\n"); }, "$2\r\na\n\r\n", "=6\r\ntxt:a\n\r\n"},
      {[](ReplyWriter& w) { w.set(3); }, "*3\r\n", "~3\r\n"},
      {[](ReplyWriter& w) { w.map(50); }, "*100\r\n", "%50\r\n"},
  };
  for (const Case& each : cases) {
    for (const Protocol protocol : {Protocol::Resp2, Protocol::Resp3}) {
      ReplyWriter writer;
      writer.set_protocol(protocol);
      each.write(writer);
      EXPECT_EQ(drain(writer.buffer()), writer.is_resp3() ? each.resp3 : each.resp2);
    }
  }
}

TEST(ReplyWriter, WritesStringsOfEveryLength) {
  Random random(4);
  ReplyWriter writer;
  std::string expected;
  for (size_t size = 0; size < 1100; ++size) {
    const std::string text = random_text(random, size, "abcdefgh");
    writer.bulk(text);
    writer.status(text);
    expected.append("$" + std::to_string(size) + "\r\n").append(text).append("\r\n+");
    expected.append(text).append("\r\n");
  }
  EXPECT_TRUE(drain(writer.buffer()) == expected);
}

TEST(Bytes, ComparisonNoticesADifferenceAtEveryPlace) {
  for (size_t size = 0; size < 40; ++size) {
    const std::string text(size, 'a');
    ASSERT_TRUE(same_bytes(text, std::string(size, 'a')) && !same_bytes(text, text + 'a')) << size;
    for (size_t at = 0; at < size; ++at) {
      ASSERT_FALSE(same_bytes(text, std::string(text).replace(at, 1, "b"))) << size << " " << at;
    }
  }
}

TEST(Numbers, AnIntegerHasOneSpelling) {
  for (const int64_t value : std::initializer_list<int64_t>{0, -1, 10, INT64_MAX, INT64_MIN}) {
    EXPECT_EQ(std::string_view(IntegerText(value)), std::to_string(value));
    EXPECT_EQ(parse_integer(std::to_string(value)), value);
  }
  for (const char* text : {"", "-", "-0", "+1", "01", "-01", " 1", "1 ", "1.0", "0x1",
                           "9223372036854775808", "-9223372036854775809"}) {
    EXPECT_FALSE(parse_integer(text)) << text;
  }
}

TEST(Numbers, DoublesAreLaidOutAsInRedis) {
  for (const char* text :
       {"0", "-0", "inf", "-inf", "0.1", "-2.5", "100000000000000000", "4611686018427387904",
        "1e+19", "1.23456789e+20", "0.000015", "0.000001", "1e-7", "0.001234567891", "1.234567e-4",
        "1234.5678901234", "1.2345678901234e+4", "1.7976931348623157e+308", "5e-324"}) {
    EXPECT_EQ(std::string_view(DoubleText(std::strtod(text, nullptr))), text);
  }
}

TEST(Numbers, EveryDoubleReadsBackAsItself) {
  Random random(5);
  for (int round = 0; round < 20'000; ++round) {
    const auto bits = std::bit_cast<double>(random.next());
    if (std::isnan(bits)) continue;
    int exponent = 0;
    const double modest = std::ldexp(std::frexp(bits, &exponent), round % 120 - 30);
    for (const double value : {bits, modest}) {
      ASSERT_EQ(std::strtod(std::string(DoubleText(value)).c_str(), nullptr), value);
    }
  }
}

TEST(Numbers, LongDoublesAreReadStrictlyAndWrittenPlainly) {
  for (const std::string& text : Request{"", " 1", "1 ", "nan", "1e5000", "1e-5000", "1\0"s}) {
    EXPECT_FALSE(parse_long_double(text)) << text;
  }
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"3.0e3", "3000"}, {".5", "0.5"}, {"0.1", "0.1"}, {"-1e-30", "0"}, {"0x1p3", "8"}};
  for (const auto& [text, written] : cases) {
    EXPECT_EQ(format_long_double(parse_long_double(text).value()), written);
  }
  constexpr long double kLowest = std::numeric_limits<long double>::lowest();
  EXPECT_EQ(parse_long_double(format_long_double(kLowest)), kLowest);
}

// An element of a pattern, and which of the bytes in kGlobAlphabet it matches. A star has none.
struct GlobElement {
  std::string_view text;
  std::string_view bytes;
};

constexpr std::string_view kGlobAlphabet = "abc*]";
constexpr std::array<GlobElement, 10> kGlobElements = {{{"*", ""},
                                                        {"*", ""},
                                                        {"a", "a"},
                                                        {"b", "b"},
                                                        {"?", kGlobAlphabet},
                                                        {"\\*", "*"},
                                                        {"[ac]", "ac"},
                                                        {"[^a]", "bc*]"},
                                                        {"[c-b]", "bc"},
                                                        {"[\\]*]", "]*"}}};

bool matches_naively(std::span<const GlobElement> pattern, std::string_view text) {
  if (pattern.empty()) return text.empty();
  const bool is_star = pattern[0].bytes.empty();
  if (is_star && matches_naively(pattern.subspan(1), text)) return true;
  return !text.empty() && (is_star || pattern[0].bytes.contains(text[0])) &&
         matches_naively(pattern.subspan(is_star ? 0 : 1), text.substr(1));
}

TEST(Glob, AgreesWithANaiveMatcher) {
  Random random(6);
  int matches = 0;
  for (int round = 0; round < 30'000; ++round) {
    std::vector<GlobElement> elements(random.below(7));
    std::string pattern;
    for (GlobElement& element : elements) {
      element = kGlobElements[random.below(kGlobElements.size())];
      pattern += element.text;
    }
    const std::string text = random_text(random, random.below(8), kGlobAlphabet);
    const bool expected = matches_naively(elements, text);
    matches += expected ? 1 : 0;
    ASSERT_EQ(glob_matches(pattern, text), expected) << pattern << " on " << text;
    ASSERT_EQ(glob_matches(pattern, uppercase(text), LetterCase::Ignored), expected) << pattern;
  }
  EXPECT_GT(matches, 1000);
}

TEST(Glob, AnUnfinishedElementEndsWithThePattern) {
  EXPECT_TRUE(glob_matches("a\\", "a\\"));
  EXPECT_TRUE(glob_matches("k[12", "k2"));
  EXPECT_TRUE(glob_matches("k[^", "k2"));
  EXPECT_FALSE(glob_matches("k[", "k["));
}

// A matcher that tries every way to divide the text among the stars would never return.
TEST(Glob, ManyStarsDoNotTakeExponentialTime) {
  std::string pattern;
  for (int i = 0; i < 500; ++i) pattern += "*a";
  const std::string text(5000, 'a');
  EXPECT_FALSE(glob_matches(pattern + "b", text));
  EXPECT_TRUE(glob_matches(pattern + "b", text + "b"));
}

}  // namespace
}  // namespace mayfly::test
