#include "storage/types/sorted_set.hpp"

#include <array>

#include "storage/table.hpp"
#include "storage/types/packed.hpp"
#include "storage/types/ranked_tree.hpp"

namespace mayfly {
namespace {

Scored member_of(const Entry& entry) {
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

class SortedSet::Large final : public Box {
 public:
  explicit Large(Arena& arena) : table(arena), order(arena.slabs), arena_(arena) {}

  // `entry` is the one that the name has, if any, and is out of the order.
  void place(const Scored& member, uint64_t hash, Entry* entry, size_t rank) {
    const StoredScore score(member.score);
    const Shape shape{score.bytes().size()};
    Entry& placed = entry != nullptr ? table.reshape(*entry, hash, shape, 0)
                                     : table.insert(member.name, hash, shape);
    copy_bytes(score.bytes(), placed.value_data());
    order.insert(rank, placed);
  }

  void append(const Scored& member) {
    place(member, table.hash(member.name), nullptr, order.size());
  }

  std::unique_ptr<Box> clone() const override {
    auto copy = std::make_unique<Large>(arena_);
    order.walk(0, order.size(), false, [&](const Entry& entry) { copy->append(member_of(entry)); });
    return copy;
  }

  size_t memory_bytes() const override {
    return sizeof *this + table.entry_bytes() + table.structure_bytes() + order.memory_bytes();
  }
  std::string_view encoding() const override { return "skiplist"; }
  const Table* member_table() const override { return &table; }
  bool release_some() override { return order.release_some() && table.release_some(); }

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

  Table table;
  RankedTree order;

 private:
  Arena& arena_;
};

inline SortedSet::Large& SortedSet::large() const {
  return key_.box<Large>();
}

size_t SortedSet::size() const {
  return key_.is_boxed() ? large().order.size() : packed_.count();
}

SortedSet::Slot SortedSet::find(std::string_view name) const {
  Slot slot;
  slot.name = name;
  if (key_.is_boxed()) {
    slot.hash_ = large().table.hash(name);
    slot.entry_ = large().table.find(name, slot.hash_);
    if (slot.entry_ != nullptr) slot.score = member_of(*slot.entry_).score;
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
  return key_.is_boxed() ? large().order.rank_of(*slot.entry_) : slot.rank_;
}

size_t SortedSet::count_before(const Cut& cut) const {
  return key_.is_boxed() ? large().order.count_before(cut) : seek(packed_.bytes(), cut).first;
}

Ranks SortedSet::between(const Cut& low, const Cut& high) const {
  const size_t first = count_before(low);
  return {first, std::max(first, count_before(high)) - first};
}

void SortedSet::put(const Slot& slot, double score) {
  const Scored member{slot.name, score};
  const Cut place{score, slot.name};
  if (key_.is_boxed()) {
    RankedTree& order = large().order;
    if (slot.score) order.erase(rank_of(slot), 1, [](const Entry& /*kept*/) {});
    return large().place(member, slot.hash_, slot.entry_, order.count_before(place));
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
  const size_t bytes = packed_size(member.name) + packed_size(score.bytes());
  if (packed_.has_room_for(bytes)) {
    write_packed(write_packed(packed_.splice(offset, 0, bytes, size() + 1), member.name),
                 score.bytes());
    return true;
  }
  auto box = std::make_unique<Large>(key_.arena());
  walk({0, size()}, false, [&](const Scored& each) { box->append(each); });
  key_.set_box(ValueType::SortedSet, std::move(box));
  return false;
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
  if (key_.is_boxed()) {
    return large().order.walk(ranks.first, ranks.count, reverse,
                              [&](const Entry& entry) { visit(member_of(entry)); });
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
    return large().table.scan(cursor, count, [&](const Entry& entry) { visit(member_of(entry)); });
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
