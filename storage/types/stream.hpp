// A stream: a log of entries with rising IDs, what it remembers of those that are gone, and the
// consumer groups that read it.
#pragma once

#include <map>
#include <memory>
#include <variant>

#include "storage/arena.hpp"
#include "storage/box.hpp"
#include "storage/types/stream_entries.hpp"
#include "storage/types/stream_group.hpp"

namespace mayfly {

// What removing an entry does about the groups that still need it.
enum class ReferencePolicy : uint8_t {
  Keep,     // It stays pending wherever it is.
  Delete,   // It stops being pending.
  Respect,  // It is not removed until every group has read and acknowledged it.
};

struct TrimRule {
  // The most entries to keep, or the lowest ID.
  std::variant<size_t, StreamId> threshold;
  ReferencePolicy references = ReferencePolicy::Keep;

  // With ReferencePolicy::Keep, only whole chunks go.
  bool is_approximate = false;

  // Trimming stops before a chunk that could take it past this many entries.
  size_t limit = SIZE_MAX;
};

struct Trimmed {
  size_t count = 0;
  StreamId last_id;  // Of those removed. Only ReferencePolicy::Respect sets it.
};

class Stream final : public Box {
 public:
  using Groups = std::map<std::string, std::unique_ptr<ConsumerGroup>, std::less<>>;

  struct History {
    StreamId last_id;            // Every new entry lies above it, and none that exists.
    StreamId max_deleted_id;     // Trimming does not count as deleting.
    uint64_t entries_added = 0;  // Ever. It stops at INT64_MAX, which XSETID can bring near.
  };

  explicit Stream(Arena& arena) : arena_(arena), entries_(arena.slabs) { ++arena_.stream_count; }
  Stream(const Stream& other);
  Stream& operator=(const Stream&) = delete;
  ~Stream() override { --arena_.stream_count; }

  const StreamEntries& entries() const { return entries_; }
  const History& history() const { return history_; }

  // Needs a last_id no lower than that of the entries.
  void set_history(const History& history) { history_ = history; }

  // The ID for an entry that is added now. None once the highest has been used.
  std::optional<StreamId> next_id(WallTime now) const;

  // Needs an ID above history().last_id, and fields as StreamEntries does.
  void append(StreamId id, StreamFields fields) {
    entries_.append(id, fields);
    history_.last_id = id;
    if (history_.entries_added < INT64_MAX) ++history_.entries_added;
  }

  // False if there is no such entry. The groups are left as they are.
  bool erase(StreamId id);

  Trimmed trim(const TrimRule& rule);

  const Groups& groups() const { return groups_; }
  ConsumerGroup* find_group(std::string_view name);

  // Null if the name is taken.
  ConsumerGroup* add_group(std::string_view name);
  bool remove_group(std::string_view name);

  // Whether some group has yet to read this ID, or to acknowledge it.
  bool is_referenced(StreamId id) const;

  // Acknowledges an ID in every group, and says whether it was pending in any.
  bool drop_references(StreamId id);

  // Moves a group on to `id`, the first entry that it has not read.
  void advance(ConsumerGroup& group, StreamId id) const;

  // How many entries a group has yet to read. Deletions can make that unknown.
  std::optional<int64_t> lag(const ConsumerGroup& group) const;

  std::unique_ptr<Box> clone() const override { return std::make_unique<Stream>(*this); }
  size_t memory_bytes() const override;
  std::string_view encoding() const override { return "stream"; }
  uint64_t compact(uint64_t cursor) override { return entries_.compact(cursor); }
  bool release_some() override;

 private:
  bool is_excess(const TrimRule& rule, StreamId id) const;
  bool first_chunk_is_excess(const TrimRule& rule);
  void pop_front(size_t count, ReferencePolicy references);
  Trimmed trim_unreferenced(const TrimRule& rule);
  bool has_deletions_from(StreamId id) const;
  std::optional<int64_t> entries_added_until(StreamId id) const;

  Arena& arena_;
  StreamEntries entries_;
  History history_;
  Groups groups_;
};

}  // namespace mayfly
