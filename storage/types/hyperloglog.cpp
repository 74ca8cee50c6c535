#include "storage/types/hyperloglog.hpp"

#include <bit>

#include "protocol/bytes.hpp"
#include "storage/arena.hpp"
#include "storage/types/hyperloglog_dense.hpp"
#include "storage/types/hyperloglog_sparse.hpp"

namespace mayfly::hyperloglog {
namespace {

using namespace std::string_view_literals;
using Outcome = SparseEditor::Outcome;

constexpr std::string_view kMagic = "HYLL";
constexpr size_t kFormOffset = 4;
constexpr size_t kCountOffset = 8;
constexpr size_t kHeaderBytes = 16;
constexpr char kDense = 0;
constexpr char kSparse = 1;
constexpr uint64_t kStaleFlag = uint64_t{1} << 63;
constexpr std::string_view kNewHeader = "HYLL\1\0\0\0\0\0\0\0\0\0\0\0"sv;

constexpr size_t kDenseSketchBytes = kHeaderBytes + kDenseBytes;
constexpr size_t kSparseGrowthLimitBytes = 3000;

bool is_dense(std::string_view sketch) {
  return !sketch.empty() && sketch[kFormOffset] == kDense;
}

void mark_stale(char* sketch) {
  store(sketch + kCountOffset, load<uint64_t>(sketch + kCountOffset) | kStaleFlag);
}

// Makes `bytes` the key's string, with a stale count. Unlike Key::set_string(), it reports nothing.
void overwrite(Key& key, std::string_view bytes) {
  const size_t old_size = key.string().size();
  if (key.is_boxed() || bytes.size() > kDenseSketchBytes) {
    auto box = std::make_unique<BigString>(key.arena().slabs, bytes, bytes.size());
    key.set_box(ValueType::String, std::move(box));
  } else {
    copy_bytes(bytes, key.splice(ValueType::String, 0, old_size, bytes.size()));
  }
  mark_stale(key.edit_string(0).data());
}

// Keeps the rest of the key's header, if it has one.
void store_dense(Key& key, const Registers& registers) {
  std::array<char, kDenseSketchBytes> sketch;
  (key ? key.string() : kNewHeader).copy(sketch.data(), kHeaderBytes);
  sketch[kFormOffset] = kDense;
  write_dense(registers, &sketch[kHeaderBytes]);
  overwrite(key, {sketch.data(), sketch.size()});
}

// A sparse sketch is changed in a copy, since corruption may show only at a later element.
class SparseCopy {
 public:
  static bool can_hold(const Key& key) { return key.string().size() <= kCapacity; }

  explicit SparseCopy(const Key& key)
      : editor_(&bytes_[kHeaderBytes], fill(key) - kHeaderBytes,
                kSparseGrowthLimitBytes - kHeaderBytes) {}

  SparseEditor& editor() { return editor_; }

  void store_in(Key& key) const {
    overwrite(key, {bytes_.data(), kHeaderBytes + editor_.runs().size()});
  }

 private:
  static constexpr size_t kCapacity = kHeaderBytes + kMaxRunsBytes;

  size_t fill(const Key& key) {
    if (key) return key.string().copy(bytes_.data(), kCapacity);
    return copy_bytes(kEmptyRuns, copy_bytes(kNewHeader, bytes_.data())) - bytes_.data();
  }

  std::array<char, kCapacity> bytes_;
  SparseEditor editor_;
};

bool add_dense(Key& key, std::span<const std::string_view> elements) {
  char* const sketch = key.edit_string(0).data();
  bool has_changed = false;
  for (const std::string_view element : elements) {
    has_changed |= raise_dense(sketch + kHeaderBytes, observe(element));
  }
  if (has_changed) mark_stale(sketch);
  return has_changed;
}

}  // namespace

bool is_sketch(std::string_view bytes) {
  if (bytes.size() < kHeaderBytes || !bytes.starts_with(kMagic)) return false;
  return is_dense(bytes) ? bytes.size() == kDenseSketchBytes : bytes[kFormOffset] == kSparse;
}

std::optional<bool> add(Key& key, std::span<const std::string_view> elements) {
  if (is_dense(key.string())) return add_dense(key, elements);
  if (!SparseCopy::can_hold(key)) return std::nullopt;

  SparseCopy copy(key);
  bool has_changed = !key;
  for (; !elements.empty(); elements = elements.subspan(1)) {
    const Outcome outcome = copy.editor().raise(observe(elements.front()));
    if (outcome == Outcome::Corrupt) return std::nullopt;
    if (outcome == Outcome::DoesNotFit) {
      Registers registers{};
      if (!merge_sparse(copy.editor().runs(), registers)) return std::nullopt;
      store_dense(key, registers);
      return add_dense(key, elements);
    }
    has_changed |= outcome == Outcome::Raised;
  }
  if (has_changed) copy.store_in(key);
  return has_changed;
}

std::optional<uint64_t> cached_count(std::string_view sketch) {
  const auto count = load<uint64_t>(&sketch[kCountOffset]);
  return (count & kStaleFlag) == 0 ? std::optional(count) : std::nullopt;
}

std::optional<uint64_t> refresh_count(Key& key) {
  const std::string_view sketch = key.string();
  RankCounts counts{};
  if (is_dense(sketch)) {
    Registers registers{};
    merge_dense(&sketch[kHeaderBytes], registers);
    counts = count_ranks(registers);
  } else if (!count_sparse_ranks(sketch.substr(kHeaderBytes), counts)) {
    return std::nullopt;
  }
  const uint64_t count = estimate(counts);
  store(&key.edit_string(0)[kCountOffset], count);
  return count;
}

bool Union::include(std::string_view sketch) {
  if (!is_dense(sketch)) return merge_sparse(sketch.substr(kHeaderBytes), registers_);
  merge_dense(&sketch[kHeaderBytes], registers_);
  has_dense_ = true;
  return true;
}

void Union::store_in(Key& key) const {
  if (has_dense_) return store_dense(key, registers_);
  SparseCopy copy(key);
  for (unsigned first = 0; first < kRegisterCount; first += 8) {
    // Most registers are zero, so each turn goes straight to the next of eight that is not.
    for (auto ranks = load<uint64_t>(&registers_[first]); ranks != 0;) {
      const unsigned byte = std::countr_zero(ranks) / 8;
      ranks &= ~(uint64_t{0xff} << 8 * byte);
      if (copy.editor().raise({first + byte, registers_[first + byte]}) == Outcome::DoesNotFit) {
        return store_dense(key, registers_);
      }
    }
  }
  copy.store_in(key);
}

}  // namespace mayfly::hyperloglog
