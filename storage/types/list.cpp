#include "storage/types/list.hpp"

#include "storage/arena.hpp"

namespace mayfly {
namespace {

constexpr uint32_t kChunkItems = 256;

class LongList final : public Box {
 public:
  explicit LongList(Slabs& slabs) : items(slabs, kChunkItems) {}

  std::unique_ptr<Box> clone() const override { return std::make_unique<LongList>(*this); }
  size_t memory_bytes() const override { return sizeof *this + items.memory_bytes(); }
  std::string_view encoding() const override { return "quicklist"; }
  uint64_t compact(uint64_t cursor) override { return items.compact(cursor); }
  bool release_some() override { return items.release_some(); }

  Sequence items;
};

}  // namespace

Sequence& List::sequence() const {
  return key_.box<LongList>().items;
}

size_t List::size() const {
  return key_.is_boxed() ? sequence().size() : packed_.count();
}

std::string_view List::at(size_t rank) const {
  if (key_.is_boxed()) return *sequence().at(rank);
  return PackedReader(packed_.bytes().substr(offset_of(rank))).item();
}

void List::push(End end, std::string_view item) {
  if (!stays_packed(item)) return sequence().push(end, item);
  const size_t offset = end == End::Front ? 0 : packed_.bytes().size();
  write_two_ended(packed_.splice(offset, 0, two_ended_size(item), size() + 1), item);
}

void List::append(std::string_view run, size_t count) {
  if (key_) {
    if (!key_.is_boxed()) make_long();
    return sequence().append(run, count);
  }
  copy_bytes(run, packed_.splice(0, 0, run.size(), count));
}

void List::insert(size_t rank, std::string_view item) {
  if (rank == size()) return push(End::Back, item);
  if (!stays_packed(item)) return sequence().insert(sequence().at(rank), item);
  write_two_ended(packed_.splice(offset_of(rank), 0, two_ended_size(item), size() + 1), item);
}

void List::replace(size_t rank, std::string_view item) {
  if (!stays_packed(item)) return sequence().replace(sequence().at(rank), item);
  const size_t erased = two_ended_size(at(rank));
  write_two_ended(packed_.splice(offset_of(rank), erased, two_ended_size(item), size()), item);
}

void List::pop(End end, size_t count) {
  if (key_.is_boxed()) return sequence().pop(end, count);
  const size_t left = size() - count;
  const size_t cut = offset_of(end == End::Front ? count : left);
  end == End::Front ? packed_.splice(0, cut, 0, left)
                    : packed_.splice(cut, packed_.bytes().size() - cut, 0, left);
}

size_t List::remove(std::string_view item, End from, size_t limit) {
  if (key_.is_boxed()) return sequence().remove(item, from, limit);
  if (!key_) return 0;
  const size_t bytes = packed_.bytes().size();
  const size_t removed = remove_copies({packed_.splice(0, 0, 0, size()), bytes}, item, from, limit);
  const size_t freed = removed * two_ended_size(item);
  packed_.splice(bytes - freed, freed, 0, size() - removed);
  return removed;
}

// Makes the list a Sequence if it has no room for another item.
bool List::stays_packed(std::string_view added) {
  if (key_.is_boxed()) return false;
  if (packed_.has_room_for(two_ended_size(added))) return true;
  make_long();
  return false;
}

void List::make_long() {
  auto box = std::make_unique<LongList>(key_.arena().slabs);
  if (!empty()) box->items.append(packed_.bytes(), size());
  key_.set_box(ValueType::List, std::move(box));
}

}  // namespace mayfly
