#pragma once

#include <vector>

#include "server/dispatch/call.hpp"
#include "server/member_words.hpp"
#include "storage/types/members.hpp"

namespace mayfly {

// Gives members one deadline, which may be never, or deletes them if it leaves no time.
class Retiming {
 public:
  // What the commands on deadlines answer for each member.
  enum Outcome { NoMember = -2, NoDeadline = -1, Refused = 0, Changed = 1, Deleted = 2 };

  Retiming(Call& call, Key& key, ValueType type, Deadline deadline)
      : call_(call),
        key_(key),
        type_(type),
        deadline_(deadline),
        deletes_(call.gate().leaves_no_time(deadline)) {}

  Outcome apply(const Members::Slot& member) {
    Members members(key_, type_);
    if (!deadline_.is_set() && !member.deadline.is_set()) return NoDeadline;
    if (deletes_) {
      members.erase(member);
    } else {
      members.set_deadline(member, deadline_);
    }
    has_changed_ = true;
    call_.gate().note_field(member.name);
    if (call_.records_effects()) names_.push_back(member.name);
    return deletes_ ? Deleted : Changed;
  }

  void commit() {
    if (!has_changed_) return;
    const MemberWords words = member_words(type_);
    const IntegerText count(static_cast<int64_t>(names_.size()));
    if (deletes_) {
      key_.commit(words.delete_event, Members(key_, type_).stores_nothing());
      call_.effect(words.delete_command, key_.name(), names_);
    } else if (deadline_.is_set()) {
      key_.commit(words.expire_event);
      call_.effect(words.expire_command, key_.name(), deadline_, words.keyword, count, names_);
    } else {
      key_.commit(words.persist_event);
      call_.effect(words.persist_command, key_.name(), words.keyword, count, names_);
    }
  }

 private:
  Call& call_;
  Key& key_;
  ValueType type_;
  Deadline deadline_;
  bool deletes_;
  bool has_changed_ = false;
  std::vector<std::string_view> names_;
};

}  // namespace mayfly
