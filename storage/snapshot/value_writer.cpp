#include "storage/snapshot/streams.hpp"
#include "storage/snapshot/values.hpp"
#include "storage/types/list.hpp"
#include "storage/types/members.hpp"
#include "storage/types/sorted_set.hpp"

namespace mayfly::rdb {
namespace {

// Exactly, which Members::earliest() is not.
Deadline earliest_deadline(const Members& members) {
  Deadline earliest;
  members.for_each([&](const Member& member) { earliest = std::min(earliest, member.deadline); });
  return earliest;
}

void write_list(Encoder& output, const List& list) {
  output.length(list.size());
  list.walk(End::Front, 0, list.size(), [&](std::string_view item) {
    output.string(item);
    return true;
  });
}

// To a reader 0 is no deadline. A replayed command can give a member that time, and 1 is as past.
uint64_t milliseconds_of(Deadline deadline) {
  return std::max<uint64_t>(deadline.bits(), 1);
}

// A deadline is counted from just before the earliest, which leaves 0 for none.
void write_members(Encoder& output, const Members& members, Tag tag) {
  const Deadline earliest = tag == Tag::TimedHash ? earliest_deadline(members) : Deadline::never();
  const uint64_t origin = milliseconds_of(earliest) - 1;
  if (earliest.is_set()) output.little_endian(origin + 1);
  output.length(members.size());
  members.for_each([&](const Member& member) {
    if (earliest.is_set()) {
      output.length(member.deadline.is_set() ? milliseconds_of(member.deadline) - origin : 0);
    }
    output.string(member.name);
    if (tag != Tag::Set) output.string(member.value);
  });
}

void write_scored(Encoder& output, const SortedSet& set) {
  output.length(set.size());
  set.walk({0, set.size()}, false, [&](const Scored& member) {
    output.string(member.name);
    output.little_endian(member.score);
  });
}

// They follow the collection in its plain form.
void write_deadlines(Encoder& output, const Members& members) {
  size_t count = 0;
  members.for_each([&](const Member& member) { count += member.deadline.is_set() ? 1 : 0; });
  output.length(count);
  members.for_each([&](const Member& member) {
    if (!member.deadline.is_set()) return;
    output.string(member.name);
    output.little_endian(milliseconds_of(member.deadline));
  });
}

bool is_timed(Key& key) {
  return key.has_timed_members() && earliest_deadline({key, key.type()}).is_set();
}

void write_contents(Encoder& output, Key& key, Tag tag) {
  switch (key.type()) {
    case ValueType::String: return output.string(key.string());
    case ValueType::List: return write_list(output, List(key));
    case ValueType::Set: return write_members(output, {key, key.type()}, Tag::Set);
    case ValueType::Hash: return write_members(output, {key, key.type()}, tag);
    case ValueType::SortedSet: return write_scored(output, SortedSet(key));
    case ValueType::Stream: return write_stream(output, key.box<Stream>());
  }
}

}  // namespace

Tag tag_of(Key& key) {
  switch (key.type()) {
    case ValueType::String: return Tag::String;
    case ValueType::List: return Tag::List;
    case ValueType::Set: return is_timed(key) ? Tag::TimedSet : Tag::Set;
    case ValueType::SortedSet: return is_timed(key) ? Tag::TimedSortedSet : Tag::SortedSet;
    case ValueType::Stream: return tag_of(key.box<Stream>());
    case ValueType::Hash: break;
  }
  return is_timed(key) ? Tag::TimedHash : Tag::Hash;
}

Version version_of(Tag tag) {
  if (tag == Tag::TimedSet || tag == Tag::TimedSortedSet) return kMemberDeadlinesVersion;
  if (tag == Tag::Stream5) return kReleasedEntriesVersion;
  return tag == Tag::TimedHash ? kFieldDeadlinesVersion : kBaseVersion;
}

void write_value(Encoder& output, Key& key, Tag tag) {
  write_contents(output, key, tag);
  if (version_of(tag) == kMemberDeadlinesVersion) write_deadlines(output, {key, key.type()});
}

}  // namespace mayfly::rdb
