// A client can store any bytes as a sketch. If they are a sound one, the commands act on it as a
// plain array of registers would. If not, a command that fails leaves them as they were.
//
// An input is two bytes that choose the elements to add, and then the sketch.
#include <algorithm>

#include "fuzz/engines.hpp"
#include "storage/types/hyperloglog_registers.hpp"

namespace mayfly::test {
namespace {

using hyperloglog::kRankBits;
using hyperloglog::kRegisterCount;
using Ranks = std::vector<uint8_t>;

constexpr size_t kChoiceBytes = 2;
constexpr size_t kSketchHeaderBytes = 16;
constexpr size_t kDenseRegisterBytes = kRegisterCount * kRankBits / 8;

std::string sketch_header(bool is_sparse) {
  return std::string("HYLL") + static_cast<char>(is_sparse) + std::string(10, '\0') + '\x80';
}

// Takes runs off `runs` for as long as they fit: 00xxxxxx or 01xxxxxx xxxxxxxx zeros, or 1rrrrrxx.
Ranks take_runs(std::string_view& runs) {
  Ranks ranks;
  while (!runs.empty()) {
    const auto first = static_cast<uint8_t>(runs[0]);
    const size_t size = first >> 6 == 1 ? 2 : 1;
    if (size > runs.size()) break;
    size_t length = first & (first >= 0x80 ? 3 : 63);
    if (size == 2) length = length << 8 | static_cast<uint8_t>(runs[1]);
    if (ranks.size() + length >= kRegisterCount) break;
    ranks.insert(ranks.end(), length + 1, first >= 0x80 ? (first >> 2 & 31) + 1 : 0);
    runs.remove_prefix(size);
  }
  return ranks;
}

// None unless the sketch is sound.
std::optional<Ranks> ranks_of(std::string_view sketch) {
  if (sketch.size() < kSketchHeaderBytes || !sketch.starts_with("HYLL")) return std::nullopt;
  std::string_view body = sketch.substr(kSketchHeaderBytes);
  if (sketch[4] == 1) {
    Ranks ranks = take_runs(body);
    return body.empty() && ranks.size() == kRegisterCount ? std::optional(ranks) : std::nullopt;
  }
  if (sketch[4] != 0 || body.size() != kDenseRegisterBytes) return std::nullopt;
  Ranks ranks(kRegisterCount);
  for (size_t group = 0; group < kRegisterCount / 4; ++group) {
    uint32_t bits = 0;
    std::memcpy(&bits, &body[3 * group], 3);
    for (size_t i = 0; i < 4; ++i) ranks[4 * group + i] = bits >> kRankBits * i & 63;
  }
  return ranks;
}

// Returns whether any register rose.
bool raise_ranks(Ranks& ranks, std::span<const std::string> elements) {
  bool has_risen = false;
  for (const std::string& element : elements) {
    const auto [index, rank] = hyperloglog::observe(element);
    has_risen |= rank > ranks[index];
    ranks[index] = std::max(ranks[index], static_cast<uint8_t>(rank));
  }
  return has_risen;
}

void check_sound_sketch(TestEngine& engine, Ranks ranks, Request add) {
  const std::span elements = std::span(add).subspan(2);
  const bool should_change = raise_ranks(ranks, elements);
  add[1] = "other";
  engine.run_request(add);
  engine.run("PFMERGE other k");
  require(ranks_of(engine.run("GET other").text) == ranks, "PFMERGE gives other registers");
  add[1] = "k";
  require(engine.run_request(add).integer() == int{should_change}, "PFADD misreports a change");
  require(ranks_of(engine.run("GET k").text) == ranks, "PFADD gives other registers");
  require(engine.run("PFCOUNT other") == engine.run("PFCOUNT k missing"),
          "the count of one key differs from that of a union");
}

void check_hyperloglog(std::string_view input) {
  static TestEngine engine;
  if (input.size() < kChoiceBytes) return;
  const std::string sketch(input.substr(kChoiceBytes));
  Request add{"PFADD", "k"};
  for (int i = 0; i < (input[0] & 31); ++i)
    add.push_back({input[0], input[1], static_cast<char>(i)});

  engine.run("DEL other");
  engine.run_request({"SET", "k", sketch});
  if (auto ranks = ranks_of(sketch)) return check_sound_sketch(engine, std::move(*ranks), add);
  for (const Request& request : {add, Request{"PFCOUNT", "k"}, Request{"PFMERGE", "k", "other"}}) {
    const RespValue before = engine.run("GET k");
    require(!engine.run_request(request).is_error() || engine.run("GET k") == before,
            "{} failed, and yet changed the value", request[0]);
  }
}

// Cuts or pads the body to the size that its form needs.
std::string repaired(std::string input) {
  constexpr size_t kBodyStart = kChoiceBytes + kSketchHeaderBytes;
  if (input.size() < kBodyStart) return input;
  if (input[kChoiceBytes + 4] == 0) {
    input.resize(kBodyStart + kDenseRegisterBytes);
    return input;
  }
  std::string_view surplus = std::string_view(input).substr(kBodyStart);
  const size_t missing = kRegisterCount - take_runs(surplus).size();
  input.resize(input.size() - surplus.size());
  if (missing == 0) return input;
  return input + static_cast<char>(0x40 | (missing - 1) >> 8) + static_cast<char>(missing - 1);
}

// A sparse sketch turns dense at 3,000 bytes, so many are near that size.
std::string invent_hyperloglog(Dice& dice) {
  const bool is_sparse = !dice.one_in(8);
  std::string body = random_bytes(dice, dice.one_in(2) ? 2940 + dice.below(60) : dice.below(700));
  const int zeros_mask = body.size() > 700 ? 0x0f : 0x3f;
  for (char& byte : body) byte = static_cast<char>(byte & (byte < 0 ? 0x8f : zeros_mask));
  return repaired(random_bytes(dice, kChoiceBytes) + sketch_header(is_sparse) + body);
}

std::string mutate_hyperloglog(std::string input, Dice& dice) {
  if (dice.one_in(4)) return input.replace(0, kChoiceBytes, random_bytes(dice, kChoiceBytes));
  input = mutate_bytes(std::move(input));
  return dice.one_in(4) ? input : repaired(std::move(input));
}

}  // namespace

const Target kHyperLogLogTarget{"hyperloglog", 17'000, check_hyperloglog, invent_hyperloglog,
                                mutate_hyperloglog};

}  // namespace mayfly::test
