#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string_view>

#include "expire/expiry_source.hpp"
#include "storage/gate.hpp"
#include "storage/key.hpp"
#include "storage/member_index.hpp"
#include "storage/prefetcher.hpp"
#include "storage/table.hpp"

namespace mayfly {

// One numbered database. Every way to a key leads through the lazy check here, so no command can
// see one that is past its deadline.
class Database {
 public:
  using Visitor = FunctionRef<void(const Entry&)>;

  Database(size_t index, Arena& arena, Gate& gate, Prefetcher& prefetcher);

  size_t index() const { return index_; }

  // For prefetching and for figures. Its size includes dead keys that are not yet freed.
  const Table& table() const { return *table_; }
  const MemberIndex& member_index() const { return *member_index_; }

  // The look-ups differ in what they count as. A use renews a sliding lifetime, and a stamp is what
  // eviction goes by.
  //
  //                  hit or miss  stamp  use  may change  for
  //   read           yes          yes    yes              a value or its members
  //   glance         yes          yes    yes              counting members, or finding one by name
  //   browse         yes          yes                     scanning members, or their deadlines
  //   inspect        yes                                  a key's type or deadline
  //   peek                                                the server's own ends
  //   write                       yes         yes         replacing, moving or timing a whole value
  //   modify                      yes    yes  yes         changing a part of it
  //   read_to_write  yes          yes    yes  yes         the same, where Redis counts a read too
  //
  // Only read(), modify() and read_to_write() wait for all of a set's dead members to be freed.
  Key read(std::string_view name) { return look_up<kHit | kStamp | kUse>(name, Purpose::Read); }
  Key glance(std::string_view name) { return look_up<kHit | kStamp | kUse>(name, Purpose::Peek); }
  Key browse(std::string_view name) { return look_up<kHit | kStamp>(name, Purpose::Peek); }
  Key inspect(std::string_view name) { return look_up<kHit>(name, Purpose::Peek); }
  Key peek(std::string_view name) { return find(name, Purpose::Peek); }
  Key write(std::string_view name) { return look_up<kStamp>(name, Purpose::Replace); }
  Key modify(std::string_view name) { return look_up<kStamp | kUse>(name, Purpose::Modify); }
  Key read_to_write(std::string_view name) {
    return look_up<kHit | kStamp | kUse>(name, Purpose::Modify);
  }

  void note_use(const Key& key) {
    if (LifetimePolicy* const policy = gate_.lifetime_policy(); policy != nullptr && key) {
      policy->on_use(index_, key);
    }
  }

  // These visit live keys only. The visitor must not use the keyspace, and may keep views until its
  // next use. scan() stops after about `count` keys and returns the next cursor, as Table::scan().
  void for_each(Visitor visit);
  uint64_t scan(uint64_t cursor, size_t count, Visitor visit);

  // No deadline of the key or of its members is earlier. It may be dead, or missing.
  Deadline earliest_in(std::string_view name);

  // Dead members count too.
  bool is_set_with_deadlines(std::string_view name);

  // For a survey of table(). A collection is dead, too, once all its members are.
  bool is_live(Entry& entry);
  size_t memory_bytes(const Entry& entry) const;

  // Visits dead keys too, for a snapshot. The visitor must change nothing.
  void for_each_held(FunctionRef<void(Key&)> visit);

  std::optional<std::string_view> random_key();

  // Says whether the key is gone.
  bool evict_if(std::string_view name, FunctionRef<bool(const Entry&)> condition);

  // A hint to an empty database.
  void reserve(size_t count) {
    if (table_->size() == 0) table_->reserve(count);
  }

  // The old keys go to the trash.
  void flush();
  void swap_contents(Database& other);

  // Estimated from the sampled cycle's draws.
  std::chrono::milliseconds average_ttl() const { return average_ttl_; }

  // Background work, as ExpirySource and Table::compact() describe it.
  Sample sample(size_t count);
  void sweep_step();
  Sample sample_members(size_t count);
  void sweep_members_step();

  // In place of a step of the sweep, where nothing may be deleted. They return true once the
  // index's earliest deadline is exact.
  bool refine_step() { return table_->refine_earliest(gate_.now()) != nullptr; }
  bool refine_members_step();

  uint64_t compact(uint64_t cursor, Table::Visitor visit) { return table_->compact(cursor, visit); }
  uint64_t compact_member_index(uint64_t cursor) { return member_index_->compact(cursor); }

 private:
  friend class Key;

  enum class Purpose { Peek, Read, Replace, Modify };

  // What a look-up counts as.
  static constexpr unsigned kHit = 1;
  static constexpr unsigned kStamp = 2;
  static constexpr unsigned kUse = 4;

  template <unsigned Counts>
  Key look_up(std::string_view name, Purpose purpose) {
    Key key = find(name, purpose);
    if ((Counts & kStamp) != 0 && key) {
      Stamps& stamps = gate_.stamps;
      purpose >= Purpose::Replace ? stamps.on_write(*key.entry_) : stamps.on_read(*key.entry_);
    }
    if constexpr ((Counts & kHit) != 0) {
      ++(key ? gate_.stats.hits : gate_.stats.misses);
      if (!key) gate_.report_remark(index_, name, "keymiss");
    }
    if constexpr ((Counts & kUse) != 0) note_use(key);
    return key;
  }

  Key find(std::string_view name, Purpose purpose) {
    auto [entry, hash] = prefetcher_.find(*table_, name);
    if (entry != nullptr && gate_.is_dead(entry->deadline())) [[unlikely]] {
      // Even a hidden key has to make way for a write.
      if (gate_.mode() == ExpiryMode::Delete || purpose >= Purpose::Replace) {
        reclaim(*entry, Reclaimer::Lazy);
      }
      entry = nullptr;
    }
    Key key(*this, name, hash, entry);
    if (key.is_boxed()) gate_.meet_box();
    if (key.has_timed_members()) [[unlikely]] {
      check_members(key, purpose);
    }
    return key;
  }

  // Without the lazy check.
  Key held(std::string_view name) {
    const uint64_t hash = table_->hash(name);
    return {*this, name, hash, table_->find(name, hash)};
  }

  size_t report_expiry(Entry& entry, Reclaimer reclaimer);
  void reclaim(Entry& entry, Reclaimer reclaimer);
  void check_members(Key& key, Purpose purpose);
  size_t reclaim_members(Key& key, Reclaimer reclaimer);
  size_t review_members(std::string_view name, Reclaimer reclaimer);
  void forget_members(const Entry& entry) {
    if (entry.has_timed_members()) [[unlikely]] {
      member_index_->forget(entry.key());
    }
  }
  void visit_live(Visitor visit, FunctionRef<void(Table::Visitor)> walk);

  size_t index_;
  Arena& arena_;
  Gate& gate_;
  Prefetcher& prefetcher_;
  std::unique_ptr<Table> table_;
  std::unique_ptr<MemberIndex> member_index_;
  std::chrono::milliseconds average_ttl_{};
};

}  // namespace mayfly
