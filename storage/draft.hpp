#pragma once

#include "storage/keyspace.hpp"

namespace mayfly {

// A key that no client can see, in which a command builds a result while its sources are still
// whole. It may then become the value of a real key, even of one of those sources.
class Draft {
 public:
  explicit Draft(Keyspace& keyspace) : key_(keyspace.drafts().write("")) {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    if (key_) key_.remove();
  }

  // It is missing until something is added to it, and is never committed. There is only one.
  Key& key() { return key_; }

  // Replaces `target`, deadline and all. If nothing was added, that deletes it.
  void store_as(Key& target, Event event) {
    if (key_) {
      target.report_overwriting(target.held_type(), key_.type());
      target.take_value_of(key_);
      target.tell_policy(LifetimePolicy::Write::Whole);
      target.commit(event);
    } else if (target) {
      target.erase();
    }
  }

  // The same, but announced as a new key, as RESTORE is. Needs a value.
  void store_anew(Key& target, Event event) { key_.move_to(target, kUnannounced, event); }

 private:
  Key key_;
};

}  // namespace mayfly
