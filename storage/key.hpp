#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <string_view>

#include "storage/change.hpp"
#include "storage/entry.hpp"
#include "storage/policies.hpp"
#include "storage/types/big_string.hpp"

namespace mayfly {

struct Arena;
class Database;
class Gate;
struct SavedUse;

// A name that has been through the gate, and the live entry that it has, if any. It lasts for one
// command. Changing a key invalidates views of its value, and other Keys of the same name.
class Key {
 public:
  explicit operator bool() const { return entry_ != nullptr; }
  std::string_view name() const { return name_; }

  // Never, also for a missing key.
  Deadline deadline() const { return entry_ != nullptr ? entry_->deadline() : Deadline::never(); }

  // These need a key that exists.
  ValueType type() const { return entry_->type(); }
  const Entry& entry() const { return *entry_; }
  size_t memory_bytes() const;

  // Needs a string, or a missing key, which reads as empty.
  std::string_view string() const {
    if (entry_ == nullptr) return {};
    return entry_->is_boxed() ? big_string().view() : entry_->value();
  }

  // The bytes of a boxed string, which stay as they are for as long as the pointer lives.
  std::shared_ptr<const char> share_string() const { return big_string().share(); }

  // A collection is either packed into its entry or boxed. A missing key reads as packed and empty.
  bool is_boxed() const { return entry_ != nullptr && entry_->is_boxed(); }
  std::string_view packed() const { return entry_ != nullptr ? entry_->value() : ""; }
  template <class Contents>
  Contents& box() const {
    return static_cast<Contents&>(entry_->box());
  }
  bool has_timed_members() const { return entry_ != nullptr && entry_->has_timed_members(); }

  Arena& arena() const;
  const Gate& gate() const;

  // The rest need a key from a look-up that may change it: see Database. Each reports its change.

  // The deadline that the rules give this write in place of `wanted`. The caller has to set it,
  // which saves them from putting it right afterwards.
  Deadline abide_by_rules(Deadline wanted, LifetimePolicy::Write write);

  // Replaces whatever the key holds. `value` must not be a view of that. To rules and listeners,
  // the event "set" makes the value anew, and any other, such as "incrby", updates it.
  void set_string(std::string_view value, Deadline deadline, Event event);

  // Writes into a string, which is created or padded with zeros as needed.
  void write_string(size_t offset, std::string_view bytes, Event event);

  // These need a key that exists.
  void set_deadline(Deadline deadline);
  void erase(Event event = "del");

  // Sets a deadline, and tells nobody. The key may be from any look-up.
  void renew(Deadline deadline);

  // These give `target`, which has another name or database, this key's value and deadline.
  void move_to(Key& target, Event from_event, Event to_event);
  void copy_to(Key& target) const;

  // These change a value piece by piece, and create the key if need be. They keep its deadline and
  // report nothing: the command calls commit() when it is done with the key.

  // Pads the string with zeros to `min_size`, and returns all of it.
  std::span<char> edit_string(size_t min_size);

  // Replaces `erased` packed bytes with room for `inserted` ones, and returns that room.
  char* splice(ValueType type, size_t offset, size_t erased, size_t inserted);

  // Replaces the whole value.
  void set_box(ValueType type, std::unique_ptr<Box> box);

  // Makes sure that the collection is looked at again once `deadline` has passed.
  void watch_members(Deadline deadline);

  // Needs a key that exists.
  void restore_use(const SavedUse& use);

  // Reports the change. A collection that it has left empty takes its key with it.
  void commit(Event event, bool is_empty = false);

 private:
  friend class Database;
  friend class Draft;

  Key(Database& database, std::string_view name, uint64_t hash, Entry* entry)
      : database_(&database), name_(name), hash_(hash), entry_(entry) {}

  BigString& big_string() const { return box<BigString>(); }

  // Creates the entry or reshapes it, as Table::reshape() does.
  Entry& shape(Shape shape, size_t kept_bytes = 0);
  void replace_with_box(ValueType type, std::unique_ptr<Box> box, Deadline deadline);
  void store_deadline(Deadline deadline);
  void take_value_of(Key& source);
  void remove();
  char* grow_string(size_t size);
  std::optional<ValueType> held_type() const {
    return entry_ != nullptr ? std::optional(type()) : std::nullopt;
  }
  void tell_policy(LifetimePolicy::Write write) const;
  void report(Event event) const;
  void report_overwriting(std::optional<ValueType> old_type, ValueType new_type) const;

  Database* database_;
  std::string_view name_;
  uint64_t hash_;
  Entry* entry_;
  bool abides_ = false;
};

}  // namespace mayfly
