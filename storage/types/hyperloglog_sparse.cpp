#include "storage/types/hyperloglog_sparse.hpp"

#include <algorithm>

#include "protocol/bytes.hpp"

namespace mayfly::hyperloglog {
namespace {

constexpr unsigned kRankedFlag = 0x80;
constexpr unsigned kLongFlag = 0x40;
constexpr unsigned kMaxShortZeros = 64;
constexpr unsigned kMaxRankedLength = 4;
constexpr unsigned kMaxRank = 32;

struct Run {
  unsigned rank;
  unsigned length;
  unsigned bytes;
};

// Needs `offset` within `runs`. A run that is cut short has length 0.
inline Run run_at(std::string_view runs, size_t offset) {
  const unsigned code = load<uint8_t>(&runs[offset]);
  if ((code & (kRankedFlag | kLongFlag)) == kLongFlag) {
    if (offset + 1 == runs.size()) return {0, 0, 2};
    return {0, ((code - kLongFlag) << 8 | load<uint8_t>(&runs[offset + 1])) + 1, 2};
  }
  // Zeros and ranks alternate at random, so arithmetic is quicker than a branch.
  const unsigned is_ranked = code / kRankedFlag;
  return {((code >> 2) % kMaxRank + 1) * is_ranked,
          (code & (kMaxShortZeros - 1) >> 4 * is_ranked) + 1, 1};
}

// Writes nothing for length 0. Returns the end.
char* write_run(char* out, unsigned rank, unsigned length) {
  if (length == 0) return out;
  unsigned code = length - 1;
  if (rank > 0) {
    code |= kRankedFlag | (rank - 1) << 2;
  } else if (length > kMaxShortZeros) {
    *out++ = static_cast<char>(kLongFlag | code >> 8);
  }
  *out++ = static_cast<char>(code);
  return out;
}

// The total length of eight runs of one byte each, or 0 if these bytes are something else.
unsigned length_of_eight(uint64_t codes) {
  constexpr uint64_t kEachByte = 0x0101010101010101;
  constexpr uint64_t kEachPair = 0x0001000100010001;
  if ((codes & ~(codes >> 1) & kEachByte * kLongFlag) != 0) return 0;
  const uint64_t ranked = codes >> 7 & kEachByte;
  const uint64_t lengths = codes & (kEachByte * 0x3f - ranked * 0x3c);
  const uint64_t pairs = (lengths + (lengths >> 8)) & kEachPair * 0xff;
  return static_cast<unsigned>(pairs * kEachPair >> 48) + 8;
}

// Calls visit(index, run) for runs that lie within the registers. Returns whether all is well.
template <class Visit>
bool for_each_run(std::string_view runs, Visit visit) {
  unsigned index = 0;
  for (size_t offset = 0; offset < runs.size();) {
    const Run run = run_at(runs, offset);
    if (run.length == 0 || run.length > kRegisterCount - index) return false;
    visit(index, run);
    index += run.length;
    offset += run.bytes;
  }
  return index == kRegisterCount;
}

}  // namespace

bool merge_sparse(std::string_view runs, Registers& registers) {
  return for_each_run(runs, [&](unsigned index, Run run) {
    // Raising one register to zero costs less than a branch, and few ranked runs are longer.
    const unsigned end = index + std::max(1U, run.length * (run.rank > 0));
    do {
      registers[index] = std::max(registers[index], static_cast<uint8_t>(run.rank));
    } while (++index < end);
  });
}

bool count_sparse_ranks(std::string_view runs, RankCounts& counts) {
  return for_each_run(runs, [&](unsigned /*index*/, Run run) { counts[run.rank] += run.length; });
}

// Finds the run that holds a register. If there is none, the offset is at or past the end.
SparseEditor::Place SparseEditor::seek(unsigned index) {
  Place previous = previous_;
  if (previous.offset > 0 && index < previous.index + run_at(runs(), previous.offset).length) {
    previous = {};
  }
  Place place = previous;
  while (place.offset < size_) {
    while (place.offset + 8 <= size_) {
      const unsigned length = length_of_eight(load<uint64_t>(runs_ + place.offset));
      if (length == 0 || place.index + length > index) break;
      place = {place.offset + 8, place.index + length};
      previous = {place.offset - 1, place.index - run_at(runs(), place.offset - 1).length};
    }
    for (int step = 0; step < 4 && place.offset < size_; ++step) {
      const Run run = run_at(runs(), place.offset);
      if (index < place.index + run.length) {
        previous_ = previous;
        return place;
      }
      previous = place;
      place = {place.offset + run.bytes, place.index + run.length};
    }
  }
  return place;
}

SparseEditor::Outcome SparseEditor::raise(Observation observation) {
  const auto [index, rank] = observation;
  if (rank > kMaxRank) return Outcome::DoesNotFit;
  const Place place = seek(index);
  if (place.offset >= size_) return Outcome::Corrupt;
  const Run run = run_at(runs(), place.offset);
  if (run.rank >= rank) return Outcome::Unchanged;

  std::array<char, 5> pieces;
  char* end = write_run(pieces.data(), run.rank, index - place.index);
  end = write_run(end, rank, 1);
  end = write_run(end, run.rank, place.index + run.length - index - 1);
  const std::string_view split(pieces.data(), end);
  if (split.size() > run.bytes && size_ + split.size() - run.bytes > max_size_) {
    return Outcome::DoesNotFit;
  }
  replace(place.offset, run.bytes, split);
  join_runs();
  return Outcome::Raised;
}

void SparseEditor::replace(size_t offset, size_t erased, std::string_view inserted) {
  char* const at = runs_ + offset;
  if (inserted.size() != erased) {
    std::memmove(at + inserted.size(), at + erased, size_ - offset - erased);
  }
  copy_bytes(inserted, at);
  size_ = size_ - erased + inserted.size();
}

// Joins neighbours of equal rank around the last change, in the five steps that Redis takes.
void SparseEditor::join_runs() {
  size_t offset = previous_.offset;
  for (int step = 0; step < 5 && offset + 1 < size_; ++step) {
    const Run run = run_at(runs(), offset);
    const Run next = run_at(runs(), offset + 1);
    if (run.rank > 0 && run.rank == next.rank && run.length + next.length <= kMaxRankedLength) {
      write_run(runs_ + offset, run.rank, run.length + next.length);
      replace(offset + 1, 1, "");
    } else {
      offset += run.bytes;
    }
  }
}

}  // namespace mayfly::hyperloglog
