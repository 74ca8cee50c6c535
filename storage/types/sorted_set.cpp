#include "storage/types/sorted_set.hpp"

#include <algorithm>
#include <array>

#include "storage/gate.hpp"
#include "storage/types/member.hpp"
#include "storage/types/member_table.hpp"
#include "storage/types/members.hpp"
#include "storage/types/packed.hpp"
#include "storage/types/ranked_tree.hpp"

namespace mayfly {
namespace {

Scored scored_of(const Entry& entry) {
  return {entry.key(), StoredScore::read(entry.value())};
}

Scored read_member(PackedReader& reader) {
  const std::string_view name = reader.item();
  return {name, StoredScore::read(reader.item())};
}

// The rank and the offset of the first packed member after a cut.
std::pair<size_t, size_t> seek(std::string_view run, const Cut& cut) {
  size_t rank = 0;
  for (PackedReader reader(run); !reader.done(); ++rank) {
    const size_t offset = reader.position() - run.data();
    const Scored member = read_member(reader);
    if (!cut.follows(member.score, [&] { return member.name; })) return {rank, offset};
  }
  return {rank, run.size()};
}

}  // namespace

class SortedSet::Large final : public MemberTable {
 public:
  explicit Large(Arena& arena) : MemberTable(arena), order(arena.slabs) {}

  // `entry` is the one that the name has, if any, and is out of the order.
  void place(const Scored& member, Deadline deadline, uint64_t hash, Entry* entry, size_t rank) {
    const StoredScore score(member.score);
    const Shape shape{score.bytes().size(), deadline};
    Entry& placed = entry != nullptr ? table.reshape(*entry, hash, shape, 0)
                                     : table.insert(member.name, hash, shape);
    copy_bytes(score.bytes(), placed.value_data());
    order.insert(rank, placed);
  }

  void append(const Scored& member, Deadline deadline = Deadline::never()) {
    place(member, deadline, table.hash(member.name), nullptr, order.size());
  }

  size_t detach(const Entry& entry) override {
    const size_t rank = order.rank_of(entry);
    order.erase(rank, 1, [](const Entry& /*kept*/) {});
    return rank;
  }
  void attach(Entry& entry, size_t rank) override { order.insert(rank, entry); }

  std::unique_ptr<Box> clone() const override {
    auto copy = std::make_unique<Large>(arena());
    copy->table.reserve(table.size());
    order.walk(0, order.size(), false,
               [&](const Entry& entry) { copy->append(scored_of(entry), entry.deadline()); });
    return copy;
  }

  size_t memory_bytes() const override {
    return MemberTable::memory_bytes() + order.memory_bytes();
  }
  std::string_view encoding() const override { return "skiplist"; }
  bool release_some() override { return order.release_some() && MemberTable::release_some(); }

  // Entries move in order of rank, which tells the tree where to follow them. Then, under cursors
  // from kCursorLimit on, the table has only its buckets left to move.
  uint64_t compact(uint64_t cursor) override {
    if (cursor < Table::kCursorLimit) {
      cursor = order.compact(cursor, [&](Entry& entry) -> Entry& { return table.relocate(entry); });
      return cursor == 0 ? Table::kCursorLimit : cursor;
    }
    cursor = table.compact_buckets(cursor % Table::kCursorLimit);
    return cursor == 0 ? 0 : Table::kCursorLimit + cursor;
  }

  RankedTree order;
};

inline SortedSet::Large& SortedSet::large() const {
  return key_.box<Large>();
}

inline bool SortedSet::is_dead(const Entry& entry) const {
  return key_.has_timed_members() && key_.gate().is_dead(entry.deadline());
}

inline bool SortedSet::holds_dead_members() const {
  return key_.has_timed_members() && Members(key_, ValueType::SortedSet).holds_dead_members();
}

// Finding one member's rank costs as much as walking past a few dozen.
const std::vector<size_t>& SortedSet::dead_ranks() const {
  constexpr size_t kCostOfRank = 32;
  if (dead_ranks_) return *dead_ranks_;
  const RankedTree& order = large().order;
  std::vector<const Entry*> dead;
  large().table.for_each_dead(key_.gate().now(),
                              [&](const Entry& entry) { dead.push_back(&entry); });
  std::vector<size_t>& ranks = dead_ranks_.emplace();
  if (dead.size() * kCostOfRank < order.size()) {
    for (const Entry* entry : dead) ranks.push_back(order.rank_of(*entry));
    std::ranges::sort(ranks);
  } else {
    size_t rank = 0;
    order.walk(0, order.size(), false, [&](const Entry& entry) {
      if (is_dead(entry)) ranks.push_back(rank);
      ++rank;
    });
  }
  return ranks;
}

inline size_t SortedSet::rank_among_live(size_t stored_rank) const {
  if (!holds_dead_members()) return stored_rank;
  return stored_rank - (std::ranges::lower_bound(dead_ranks(), stored_rank) - dead_ranks().begin());
}

size_t SortedSet::stored_rank_of(size_t rank) const {
  const std::vector<size_t>& dead = dead_ranks();
  const auto precedes = [&](const size_t& each) { return each - (&each - dead.data()) <= rank; };
  return rank + (std::ranges::partition_point(dead, precedes) - dead.begin());
}

size_t SortedSet::size() const {
  if (holds_dead_members()) return Members(key_, ValueType::SortedSet).size();
  return key_.is_boxed() ? large().order.size() : packed_.count();
}

SortedSet::Slot SortedSet::find(std::string_view name) const {
  Slot slot;
  slot.name = name;
  if (key_.is_boxed()) {
    slot.hash_ = large().table.hash(name);
    slot.entry_ = large().table.find(name, slot.hash_);
    if (slot.entry_ != nullptr && !is_dead(*slot.entry_))
      slot.score = scored_of(*slot.entry_).score;
    return slot;
  }
  for (PackedReader reader(packed_.bytes()); !reader.done(); ++slot.rank_) {
    const bool is_it = same_bytes(reader.item(), name);
    const std::string_view score = reader.item();
    if (!is_it) continue;
    slot.score = StoredScore::read(score);
    break;
  }
  return slot;
}

size_t SortedSet::rank_of(const Slot& slot) const {
  return key_.is_boxed() ? rank_among_live(large().order.rank_of(*slot.entry_)) : slot.rank_;
}

size_t SortedSet::count_before(const Cut& cut) const {
  return key_.is_boxed() ? rank_among_live(large().order.count_before(cut))
                         : seek(packed_.bytes(), cut).first;
}

Ranks SortedSet::between(const Cut& low, const Cut& high) const {
  const size_t first = count_before(low);
  return {first, std::max(first, count_before(high)) - first};
}

void SortedSet::put(const Slot& slot, double score) {
  const Scored member{slot.name, score};
  const Cut place{score, slot.name};
  if (key_.is_boxed()) {
    Large& set = large();
    if (slot.score) set.detach(*slot.entry_);
    const Deadline deadline = slot.score ? slot.entry_->deadline() : Deadline::never();
    return set.place(member, deadline, slot.hash_, slot.entry_, set.order.count_before(place));
  }
  erase(slot);
  if (!insert_packed(seek(packed_.bytes(), place).second, member)) put(find(slot.name), score);
}

void SortedSet::append(const Scored& member) {
  if (key_.is_boxed() || !insert_packed(packed_.bytes().size(), member)) large().append(member);
}

// Returns false, and leaves a large set, if the member does not fit.
bool SortedSet::insert_packed(size_t offset, const Scored& member) {
  const StoredScore score(member.score);
  constexpr Packing kPacking{.has_value = true};
  const Member packed{member.name, score.bytes()};
  const size_t bytes = kPacking.size_of(packed);
  if (packed_.has_room_for(bytes)) {
    kPacking.write(packed_.splice(offset, 0, bytes, size() + 1), packed);
    return true;
  }
  make_large();
  return false;
}

void SortedSet::make_large(size_t expected) {
  auto box = std::make_unique<Large>(key_.arena());
  box->table.reserve(std::max(expected, size()));
  walk({0, size()}, false, [&](const Scored& each) { box->append(each); });
  key_.set_box(ValueType::SortedSet, std::move(box));
}

bool SortedSet::erase(const Slot& slot) {
  if (slot.score) erase({rank_of(slot), 1});
  return slot.score.has_value();
}

void SortedSet::erase(Ranks ranks) {
  if (ranks.count == 0) return;
  if (key_.is_boxed()) {
    Table& table = large().table;
    return large().order.erase(ranks.first, ranks.count,
                               [&](Entry& entry) { table.erase(entry, table.hash(entry.key())); });
  }
  const size_t offset = offset_of(ranks.first);
  packed_.splice(offset, offset_of(ranks.first + ranks.count) - offset, 0, size() - ranks.count);
}

void SortedSet::walk(Ranks ranks, bool reverse, Visitor visit) const {
  if (holds_dead_members() && ranks.count > 0) {
    const size_t first = stored_rank_of(ranks.first);
    ranks = {first, stored_rank_of(ranks.first + ranks.count - 1) + 1 - first};
  }
  if (key_.is_boxed()) {
    return large().order.walk(ranks.first, ranks.count, reverse, [&](const Entry& entry) {
      if (!is_dead(entry)) visit(scored_of(entry));
    });
  }
  PackedReader reader(packed_.bytes().substr(offset_of(ranks.first)));
  if (!reverse) {
    for (size_t i = 0; i < ranks.count; ++i) visit(read_member(reader));
    return;
  }
  std::array<const char*, kMaxPackedCount + 1> starts;
  for (size_t i = 0; i < ranks.count; ++i) {
    starts[i] = reader.position();
    read_member(reader);
  }
  for (size_t i = ranks.count; i-- > 0;) {
    PackedReader member({starts[i], reader.position()});
    visit(read_member(member));
  }
}

uint64_t SortedSet::scan(uint64_t cursor, size_t count, Visitor visit) const {
  if (key_.is_boxed()) {
    return large().table.scan(cursor, count, [&](const Entry& entry) {
      if (!is_dead(entry)) visit(scored_of(entry));
    });
  }
  walk({0, size()}, false, visit);
  return 0;
}

size_t SortedSet::offset_of(size_t rank) const {
  if (rank == size()) return packed_.bytes().size();
  PackedReader reader(packed_.bytes());
  for (size_t items = 2 * rank; items > 0; --items) reader.item();
  return reader.position() - packed_.bytes().data();
}

}  // namespace mayfly
