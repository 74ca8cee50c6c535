#include "storage/key.hpp"

#include <algorithm>

#include "storage/database.hpp"

namespace mayfly {
namespace {

// The longest string that lives in its entry, and the longest that grows there by being copied.
constexpr size_t kMaxInlineBytes = 16 * 1024;
constexpr size_t kMaxInlineGrowthBytes = 4 * 1024;

// For members whose deadlines are not at hand. The present would not do: a replay brings members
// that are dead already, and the clock may be stepped back.
constexpr Deadline kAtOnce = Deadline::at({});

}  // namespace

size_t Key::memory_bytes() const {
  return database_->memory_bytes(*entry_);
}

Arena& Key::arena() const {
  return database_->arena_;
}

const Gate& Key::gate() const {
  return database_->gate_;
}

Deadline Key::abide_by_rules(Deadline wanted, LifetimePolicy::Write write) {
  LifetimePolicy* const policy = gate().lifetime_policy();
  abides_ = true;
  return policy != nullptr ? policy->lawful_deadline(name_, wanted, write) : wanted;
}

void Key::tell_policy(LifetimePolicy::Write write) const {
  LifetimePolicy* const policy = gate().lifetime_policy();
  if (policy != nullptr && !abides_ && entry_ != nullptr)
    policy->on_write(database_->index_, *this, write);
}

[[gnu::always_inline]] inline Entry& Key::shape(Shape shape, size_t kept_bytes) {
  Table& table = *database_->table_;
  shape.stamped = true;
  if (shape.boxed) database_->gate_.meet_box();
  if (entry_ != nullptr) {
    if (!shape.timed_members) database_->forget_members(*entry_);
    entry_ = &table.reshape(*entry_, hash_, shape, kept_bytes);
  } else {
    entry_ = &table.insert(name_, hash_, shape);
    database_->gate_.stamps.on_creation(*entry_);
    database_->gate_.report_remark(database_->index_, name_, "new");
    tell_policy(LifetimePolicy::Write::Whole);
  }
  return *entry_;
}

inline void Key::report(Event event) const {
  tell_policy(LifetimePolicy::Write::Part);
  database_->gate_.report_change(database_->index_, name_, event);
}

void Key::report_overwriting(std::optional<ValueType> old_type, ValueType new_type) const {
  if (!old_type) return;
  database_->gate_.report_remark(database_->index_, name_, "overwritten");
  if (old_type != new_type)
    database_->gate_.report_remark(database_->index_, name_, "type_changed");
}

void Key::replace_with_box(ValueType type, std::unique_ptr<Box> box, Deadline deadline) {
  shape(Shape::of_box(type, deadline)).put_box(std::move(box));
}

void Key::set_string(std::string_view value, Deadline deadline, Event event) {
  if (gate().has_listeners() && event == "set") report_overwriting(held_type(), ValueType::String);
  if (value.size() <= kMaxInlineBytes) [[likely]] {
    copy_bytes(value, shape({value.size(), deadline}).value_data());
  } else if (entry_ != nullptr && entry_->is_boxed() && type() == ValueType::String &&
             big_string().try_assign(value)) {
    shape(Shape::of_box(ValueType::String, deadline), entry_->value().size());
  } else {
    auto box = std::make_unique<BigString>(database_->arena_.slabs, value, value.size());
    replace_with_box(ValueType::String, std::move(box), deadline);
  }
  if (!abides_ && event == "set") tell_policy(LifetimePolicy::Write::Whole);
  report(event);
}

// Makes the string at least `size` long, and leaves the new bytes for the caller to fill.
char* Key::grow_string(size_t size) {
  const std::string_view old = string();
  if (entry_ == nullptr || !entry_->is_boxed()) {
    if (entry_ != nullptr && size <= old.size()) return entry_->value_data();
    if (size <= (old.empty() ? kMaxInlineBytes : kMaxInlineGrowthBytes)) {
      return shape({size, deadline()}, old.size()).value_data();
    }
    auto box = std::make_unique<BigString>(database_->arena_.slabs, old, size);
    replace_with_box(ValueType::String, std::move(box), deadline());
  }
  return big_string().edit(size);
}

void Key::write_string(size_t offset, std::string_view bytes, Event event) {
  const size_t old_size = string().size();
  char* const data = grow_string(offset + bytes.size());
  if (offset > old_size) std::fill(data + old_size, data + offset, '\0');
  copy_bytes(bytes, data + offset);
  report(event);
}

inline void Key::store_deadline(Deadline deadline) {
  Shape changed = entry_->shape();
  changed.deadline = deadline;
  shape(changed, changed.value_size);
}

void Key::set_deadline(Deadline deadline) {
  store_deadline(deadline);
  report(deadline.is_set() ? "expire" : "persist");
}

void Key::renew(Deadline deadline) {
  store_deadline(deadline);
  database_->gate_.count_quiet_change();
}

void Key::restore_use(const SavedUse& use) {
  gate().stamps.restore(*entry_, use);
}

void Key::remove() {
  database_->forget_members(*entry_);
  database_->table_->erase(*entry_, hash_);
  entry_ = nullptr;
}

void Key::erase(Event event) {
  remove();
  report(event);
}

// A boxed value moves with the bytes of its pointer.
void Key::take_value_of(Key& source) {
  copy_bytes(source.entry_->value(), shape(source.entry_->shape()).value_data());
  if (is_boxed()) source.entry_->put_box(nullptr);
  if (has_timed_members()) watch_members(kAtOnce);
  source.remove();
}

void Key::move_to(Key& target, Event from_event, Event to_event) {
  const auto old_type = target.held_type();
  if (target) target.remove();
  const uint32_t stamp = entry_->stamp();
  target.take_value_of(*this);
  target.entry_->set_stamp(stamp);
  report(from_event);
  target.report(to_event);
  target.report_overwriting(old_type, target.type());
}

void Key::copy_to(Key& target) const {
  const auto old_type = target.held_type();
  if (target) target.remove();
  Entry& copy = target.shape(entry_->shape());
  if (is_boxed()) {
    copy.put_box(entry_->box().clone());
  } else {
    copy_bytes(entry_->value(), copy.value_data());
  }
  if (has_timed_members()) target.watch_members(kAtOnce);
  target.report("copy_to");
  target.report_overwriting(old_type, type());
}

std::span<char> Key::edit_string(size_t min_size) {
  const size_t old_size = string().size();
  char* const data = grow_string(min_size);
  if (min_size > old_size) std::fill(data + old_size, data + min_size, '\0');
  return {data, std::max(min_size, old_size)};
}

char* Key::splice(ValueType type, size_t offset, size_t erased, size_t inserted) {
  const size_t old_size = packed().size();
  Shape changed{.value_size = old_size - erased + inserted,
                .deadline = deadline(),
                .type = type,
                .timed_members = has_timed_members()};
  if (entry_ == nullptr || inserted > erased) shape(changed, old_size);
  char* const room = entry_->value_data() + offset;
  if (inserted != erased) std::memmove(room + inserted, room + erased, old_size - offset - erased);
  if (inserted < erased) shape(changed, changed.value_size);
  return entry_->value_data() + offset;
}

void Key::set_box(ValueType type, std::unique_ptr<Box> box) {
  Shape boxed = Shape::of_box(type, deadline());
  boxed.timed_members = has_timed_members();
  shape(boxed).put_box(std::move(box));
}

void Key::watch_members(Deadline deadline) {
  if (!has_timed_members()) {
    Shape timed = entry_->shape();
    timed.timed_members = true;
    shape(timed, timed.value_size);
  }
  database_->member_index_->watch(name_, deadline);
}

void Key::commit(Event event, bool is_empty) {
  report(event);
  if (is_empty) erase();
}

}  // namespace mayfly
