#include "storage/types/members.hpp"

#include <unordered_set>

#include "storage/gate.hpp"
#include "storage/types/member_table.hpp"
#include "storage/types/packed.hpp"
#include "storage/types/picks.hpp"
#include "storage/types/sorted_set.hpp"

namespace mayfly {
namespace {

static_assert(Members::kDeadlineLimit == uint64_t{1} << (8 * Packing::kDeadlineBytes));

Member member_of(const Entry& entry) {
  return {entry.key(), entry.value(), entry.deadline()};
}

class UnorderedMembers final : public MemberTable {
 public:
  using MemberTable::MemberTable;

  void add(const Member& member) {
    Entry& entry =
        table.insert(member.name, table.hash(member.name), {member.value.size(), member.deadline});
    copy_bytes(member.value, entry.value_data());
  }

  std::unique_ptr<Box> clone() const override {
    auto copy = std::make_unique<UnorderedMembers>(arena());
    copy->table.reserve(table.size());
    table.for_each([&](const Entry& entry) { copy->add(member_of(entry)); });
    return copy;
  }

  std::string_view encoding() const override { return "hashtable"; }
  uint64_t compact(uint64_t cursor) override {
    return table.compact(cursor % Table::kCursorLimit, [](const Entry& /*moved*/) {});
  }
};

}  // namespace

inline MemberTable& Members::box() const {
  return key_.box<MemberTable>();
}

inline Table& Members::table() const {
  return box().table;
}

inline Packing Members::packing() const {
  return {type_ != ValueType::Set, key_.has_timed_members()};
}

inline std::string_view Members::packed() const {
  return CountedRun(key_, type_).bytes().substr(packing().header_bytes());
}

inline bool Members::is_dead(Deadline deadline) const {
  return deadline.is_set() && key_.gate().is_dead(deadline);
}

// Dead members too.
template <class Visit>
void Members::for_each_packed(Visit visit) const {
  const Packing form = packing();
  for (PackedReader reader(packed()); !reader.done();) visit(form.read(reader));
}

bool Members::stores_nothing() const {
  return stored_count() == 0;
}

size_t Members::stored_count() const {
  return key_.is_boxed() ? table().size() : CountedRun(key_, type_).count();
}

bool Members::holds_dead_members() const {
  return is_dead(earliest());
}

size_t Members::size() const {
  size_t count = stored_count();
  if (!holds_dead_members()) return count;
  if (key_.is_boxed()) {
    table().for_each_dead(key_.gate().now(), [&](const Entry& /*entry*/) { --count; });
  } else {
    for_each_packed([&](const Member& member) { count -= is_dead(member.deadline) ? 1 : 0; });
  }
  return count;
}

size_t Members::size_up_to(size_t limit) const {
  if (!holds_dead_members()) return std::min(stored_count(), limit);
  constexpr size_t kStride = 64;
  size_t count = 0;
  uint64_t cursor = 0;
  do cursor = scan(cursor, std::min(limit, kStride), [&](const Member& /*member*/) { ++count; });
  while (count < limit && cursor != 0);
  return std::min(count, limit);
}

bool Members::has_deadlines() const {
  return key_.has_timed_members() && earliest().is_set();
}

bool Members::has_live_member() const {
  const bool is_too_large_to_check = key_.is_boxed() && table().size() > kReclaimedAtOnce &&
                                     key_.gate().mode() != ExpiryMode::Hide;
  return is_too_large_to_check || !holds_dead_members() || size_up_to(1) > 0;
}

Deadline Members::earliest() const {
  if (!key_.has_timed_members()) return Deadline::never();
  if (key_.is_boxed()) return table().expires().earliest();
  return Deadline::from_bits(load<uint64_t>(CountedRun(key_, type_).bytes().data()));
}

bool Members::refine_earliest() {
  return !key_.is_boxed() || !holds_dead_members() ||
         table().refine_earliest(key_.gate().now()) != nullptr;
}

Members::Slot Members::find(std::string_view name) const {
  Slot slot;
  slot.name = name;
  const auto fill_in = [&](const Member& member) {
    if (is_dead(member.deadline)) return;
    slot.value = member.value;
    slot.deadline = member.deadline;
    slot.is_live_ = true;
  };
  if (key_.is_boxed()) {
    slot.hash_ = table().hash(name);
    slot.entry_ = table().find(name, slot.hash_);
    if (slot.entry_ != nullptr) fill_in(member_of(*slot.entry_));
    return slot;
  }

  const std::string_view bytes = packed();
  const Packing form = packing();
  for (PackedReader reader(bytes); !reader.done();) {
    const char* const start = reader.position();
    if (!same_bytes(form.skip(reader), name)) continue;
    PackedReader found({start, reader.position()});
    Member member = form.read(found);
    slot.offset_ = start - bytes.data();
    slot.bytes_ = reader.position() - start;
    slot.packed_deadline_ = member.deadline;
    fill_in(member);
    return slot;
  }
  slot.offset_ = bytes.size();
  return slot;
}

void Members::put(Slot slot, std::string_view value, Deadline deadline) {
  const Member member{slot.name, value, deadline};
  if (deadline.is_set() && type_ != ValueType::Hash) ++key_.arena().set_deadlines_given;
  const bool is_sooner =
      deadline < slot.deadline && !(key_.is_boxed() && table().expires().earliest() <= deadline);
  if (key_.is_boxed() || !put_packed(slot, member)) put_in_table(slot, member);
  if (is_sooner) key_.watch_members(key_.is_boxed() ? table().expires().earliest() : deadline);
}

// Returns false, and leaves a table, if the member does not fit.
bool Members::put_packed(Slot& slot, const Member& member) {
  Packing form = packing();
  if (member.deadline.is_set() && !form.has_deadline) {
    form.has_deadline = true;
    repack(form, [](const Member& /*member*/) { return true; });
    key_.watch_members(member.deadline);
    slot = find(member.name);
  }
  const size_t bytes = form.size_of(member);
  if (!fits_packed(stored_count() + (slot.bytes_ == 0), packed().size() - slot.bytes_ + bytes)) {
    make_large();
    slot = find(member.name);
    return false;
  }
  form.write(splice(slot, bytes), member);
  update_earliest(slot.packed_deadline_, member.deadline);
  return true;
}

// Puts room for a member of `bytes`, or for none, in the place of what a packed slot holds.
char* Members::splice(const Slot& slot, size_t bytes) {
  const size_t count = stored_count() + (bytes != 0) - (slot.bytes_ != 0);
  return CountedRun(key_, type_)
      .splice(packing().header_bytes() + slot.offset_, slot.bytes_, bytes, count);
}

// Keeps the earliest deadline of the packed form exact, after a member has changed.
void Members::update_earliest(Deadline removed, Deadline added) {
  if (removed == added) return;
  const Deadline old = earliest();
  Deadline lowest = std::min(old, added);
  if (removed == lowest) {
    const Packing form = packing();
    lowest = Deadline::never();
    for (PackedReader reader(packed()); !reader.done() && lowest != old;) {
      lowest = std::min(lowest, form.read(reader).deadline);
    }
  }
  if (lowest == old) return;
  constexpr size_t kBytes = sizeof(uint64_t);
  store(CountedRun(key_, type_).splice(0, kBytes, kBytes, stored_count()), lowest.bits());
}

void Members::put_in_table(const Slot& slot, const Member& member) {
  const Shape shape{member.value.size(), member.deadline};
  if (slot.entry_ != nullptr && member.value.data() == slot.entry_->value().data()) {
    const size_t place = box().detach(*slot.entry_);
    return box().attach(table().reshape(*slot.entry_, slot.hash_, shape, shape.value_size), place);
  }
  Entry& entry = slot.entry_ != nullptr ? table().reshape(*slot.entry_, slot.hash_, shape, 0)
                                        : table().insert(member.name, slot.hash_, shape);
  copy_bytes(member.value, entry.value_data());
}

// A table keeps the value where it is, but packed bytes move from under their views.
void Members::set_deadline(const Slot& slot, Deadline deadline) {
  if (key_.is_boxed()) return put(slot, slot.value, deadline);
  if (type_ != ValueType::SortedSet) return put(slot, std::string(slot.value), deadline);
  SortedSet(key_).make_large();
  set_deadline(find(slot.name), deadline);
}

bool Members::erase(const Slot& slot) {
  if (!slot) return false;
  if (key_.is_boxed()) {
    box().detach(*slot.entry_);
    table().erase(*slot.entry_, slot.hash_);
  } else if (type_ == ValueType::SortedSet) {
    SortedSet set(key_);
    set.erase(set.find(slot.name));
  } else {
    splice(slot, 0);
    update_earliest(slot.packed_deadline_, Deadline::never());
  }
  return true;
}

void Members::for_each(Visitor visit) const {
  const auto visit_live = [&](const Member& member) {
    if (!is_dead(member.deadline)) visit(member);
  };
  if (!key_.is_boxed()) return for_each_packed(visit_live);
  table().for_each([&](const Entry& entry) { visit_live(member_of(entry)); });
}

uint64_t Members::scan(uint64_t cursor, size_t count, Visitor visit) const {
  if (!key_.is_boxed()) {
    for_each(visit);
    return 0;
  }
  return table().scan(cursor, count, [&](const Entry& entry) {
    if (!is_dead(entry.deadline())) visit(member_of(entry));
  });
}

// A table has no ranks, but draws fairly. Only a large share of it is better picked from a list.
void Members::pick(int64_t count, Visitor visit) const {
  const size_t stored = stored_count();
  const size_t picks = picks_among(stored, count);
  if (!key_.is_boxed() && picks == 1 && !holds_dead_members()) {
    const Packing form = packing();
    PackedReader reader(packed());
    for (size_t rank = key_.arena().random.below(stored); rank > 0; --rank) form.skip(reader);
    return visit(form.read(reader));
  }
  if (key_.is_boxed() && picks <= stored / 4 && try_drawing(picks, count > 0, visit)) return;
  std::vector<Member> all;
  all.reserve(stored);
  for_each([&](const Member& member) { all.push_back(member); });
  pick_ranks(key_.arena().random, all.size(), count, [&](size_t i) { visit(all[i]); });
}

// Gives up, and visits none, if most of what it draws is dead.
bool Members::try_drawing(size_t picks, bool distinct, Visitor visit) const {
  std::vector<const Entry*> drawn;
  std::unordered_set<const Entry*> seen;
  for (size_t draws_left = 64 + 4 * picks; drawn.size() < picks; --draws_left) {
    if (draws_left == 0) return false;
    const Entry& entry = table().random_entry();
    if (is_dead(entry.deadline()) || (distinct && picks > 1 && !seen.insert(&entry).second))
      continue;
    drawn.push_back(&entry);
  }
  for (const Entry* entry : drawn) visit(member_of(*entry));
  return true;
}

std::vector<std::string> Members::reclaim_some() {
  std::vector<std::string> names;
  if (key_.is_boxed()) {
    constexpr size_t kCostOfStep = 16;  // In members, when it has none to free.
    for (size_t cost = 0; cost + names.size() < kReclaimedAtOnce && holds_dead_members();
         cost += kCostOfStep) {
      table().sweep(key_.gate().now(), [&](const Entry& entry) {
        names.emplace_back(entry.key());
        box().detach(entry);
        return true;
      });
    }
  } else if (holds_dead_members()) {
    repack(packing(), [&](const Member& member) {
      if (is_dead(member.deadline)) names.emplace_back(member.name);
      return !is_dead(member.deadline);
    });
  }
  return names;
}

// `packing` has deadlines.
void Members::repack(const Packing& packing, FunctionRef<bool(const Member&)> keep) {
  std::string bytes(packing.header_bytes() + packed().size() + kMaxPackedCount, '\0');
  char* end = bytes.data() + packing.header_bytes();
  size_t count = 0;
  Deadline earliest;
  for_each_packed([&](const Member& member) {
    if (!keep(member)) return;
    end = packing.write(end, member);
    earliest = std::min(earliest, member.deadline);
    ++count;
  });
  store(bytes.data(), earliest.bits());
  bytes.resize(end - bytes.data());
  CountedRun run(key_, type_);
  copy_bytes(bytes, run.splice(0, run.bytes().size(), bytes.size(), count));
}

void Members::make_large(size_t expected) {
  auto box = std::make_unique<UnorderedMembers>(key_.arena());
  box->table.reserve(std::max(expected, stored_count()));
  for_each_packed([&](const Member& member) { box->add(member); });
  key_.set_box(type_, std::move(box));
}

}  // namespace mayfly
