// The longest common subsequence of two strings.
//
// The textbook table holds, for each pair of prefixes, the length of their longest common
// subsequence. Along a row that length either stays or rises by one, so a row is a string of bits,
// and the next row follows from it by one long addition (Crochemore, Iliopoulos, Pinzon and Reid,
// 2001). That takes a bit for each cell in place of a word, and a step for each 64 cells.
#include <algorithm>
#include <array>
#include <bit>
#include <ranges>
#include <string>
#include <vector>

#include "conf/settings.hpp"
#include "server/commands/arguments.hpp"
#include "server/commands/families.hpp"
#include "server/dispatch/call.hpp"

namespace mayfly {
namespace {

class LengthTable {
 public:
  LengthTable(std::string_view a, std::string_view b)
      : words_((b.size() + 63) / 64), flat_((a.size() + 1) * words_, UINT64_MAX) {
    // For each byte of `a`, where `b` has it. The first mask stands for all other bytes.
    std::array<size_t, 256> mask_start{};
    size_t mask_count = 1;
    for (const unsigned char byte : a) {
      if (mask_start[byte] == 0) mask_start[byte] = words_ * mask_count++;
    }
    std::vector<uint64_t> masks(words_ * mask_count);
    for (size_t j = 0; j < b.size(); ++j) {
      masks[mask_start[static_cast<unsigned char>(b[j])] + j / 64] |= uint64_t{1} << j % 64;
    }

    for (size_t i = 0; i < a.size(); ++i) {
      const size_t mask = mask_start[static_cast<unsigned char>(a[i])];
      __uint128_t sum = 0;
      for (size_t word = 0; word < words_; ++word) {
        const uint64_t above = flat_[i * words_ + word];
        const uint64_t matches = above & masks[mask + word];
        sum = (sum >> 64) + above + matches;
        flat_[(i + 1) * words_ + word] = static_cast<uint64_t>(sum) | (above ^ matches);
      }
    }
  }

  // Whether the first i bytes of `a` have as much in common with j - 1 bytes of `b` as with j.
  bool is_flat(size_t i, size_t j) const {
    return (flat_[i * words_ + (j - 1) / 64] >> (j - 1) % 64 & 1) != 0;
  }

 private:
  size_t words_;
  std::vector<uint64_t> flat_;
};

// A run of bytes that both strings have.
struct Match {
  size_t in_a;
  size_t in_b;
  size_t size;
};

// From the ends of the strings to their starts. Of equally long answers, this picks Redis's.
std::vector<Match> find_matches(std::string_view a, std::string_view b) {
  const LengthTable lengths(a, b);
  std::vector<Match> matches;
  for (size_t i = a.size(), j = b.size(); i > 0 && j > 0;) {
    if (a[i - 1] != b[j - 1]) {
      --(lengths.is_flat(i, j) ? j : i);
    } else if (!matches.empty() && matches.back().in_a == i && matches.back().in_b == j) {
      matches.back() = {--i, --j, matches.back().size + 1};
    } else {
      matches.push_back({--i, --j, 1});
    }
  }
  return matches;
}

struct LcsOptions {
  bool length_only = false;
  bool positions = false;
  bool with_sizes = false;
  int64_t min_size = 0;

  explicit LcsOptions(Options options) {
    while (!options.done()) {
      if (options.take("LEN")) {
        length_only = true;
      } else if (options.take("IDX")) {
        positions = true;
      } else if (options.take("WITHMATCHLEN")) {
        with_sizes = true;
      } else if (options.take("MINMATCHLEN", 1)) {
        min_size = to_integer(options.next());
      } else {
        fail_syntax();
      }
    }
    if (length_only && positions) {
      fail("ERR If you want both the length and indexes, please just use IDX.");
    }
  }
};

void reply_positions(ReplyWriter& reply, std::vector<Match> matches, const LcsOptions& options) {
  std::erase_if(matches, [&](const Match& match) {
    return static_cast<int64_t>(match.size) < options.min_size;
  });
  reply.array(matches.size());
  for (const Match& match : matches) {
    reply.array(options.with_sizes ? 3 : 2);
    for (const size_t start : {match.in_a, match.in_b}) {
      reply.array(2);
      reply.integer(start);
      reply.integer(start + match.size - 1);
    }
    if (options.with_sizes) reply.integer(match.size);
  }
}

void lcs(Call& call) {
  const Key first = call.database.read(call.args[1]);
  const Key second = call.database.read(call.args[2]);
  for (const Key& key : {first, second}) {
    if (key && key.type() != ValueType::String) {
      fail("ERR The specified keys must contain string values");
    }
  }
  const LcsOptions options(Options(call.args, 3));
  const std::string_view a = first.string();
  const std::string_view b = second.string();
  // This is the limit that follows from Redis's table of 32-bit cells.
  if (a.size() + 1 > call.settings.proto_max_bulk_len / sizeof(uint32_t) / (b.size() + 1)) {
    fail("ERR Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len");
  }

  std::vector<Match> matches = find_matches(a, b);
  std::string common;
  for (const Match& match : std::views::reverse(matches))
    common += a.substr(match.in_a, match.size);
  if (options.length_only) return call.reply.integer(common.size());
  if (!options.positions) return call.reply.bulk(common);
  call.reply.map(2);
  call.reply.bulk("matches");
  reply_positions(call.reply, std::move(matches), options);
  call.reply.bulk("len");
  call.reply.integer(common.size());
}

}  // namespace

void add_lcs_command(CommandTable& table) {
  // clang-format off
  table.add(Group::String, {
    {.name = "lcs", .arity = -3, .flags = kReadOnly, .keys = {key_range(1, 1, kRO | kAccess)},
     .since = "7.0.0",
     .syntax = "key1:key key2:key [LEN] [IDX] [MINMATCHLEN min-match-len:integer] [WITHMATCHLEN]",
     .summary = "Finds the longest subsequence that two strings share.", .handler = lcs},
  });
  // clang-format on
}

}  // namespace mayfly
