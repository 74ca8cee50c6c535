// The rules that append each expiry to a stream.
//
// A key is noted just before it is freed, which also opens a transaction in the effects stream.
// Once the command or slice is over, the entries are appended and the transaction ends. So a log or
// a replica has both the deletion and the entry, or neither; and whoever goes on from a history
// without them still holds the dead key, and makes the entry when it frees that.
#pragma once

#include <string>
#include <vector>

#include "server/rules/follow_up.hpp"

namespace mayfly {

class Stream;

class ExpiryStreams final : public ExpiryPolicy {
 public:
  static constexpr size_t kMaxValueBytes = 256 * 1024;

  explicit ExpiryStreams(const RuleParts& parts) : parts_(parts) {}

  void settle();

 private:
  // Its name and then its value are next in `bytes_`.
  struct Note {
    size_t database;
    const ExpireRule* rule;
    ValueType type;
    Deadline deadline;
    size_t name_size;
    std::optional<size_t> value_size;
  };

  size_t on_expiry(size_t database, Key& key) override;
  bool spares(std::string_view name) const override { return parts_.rules.is_stream(name); }
  size_t spared_count() const override { return parts_.rules.stream_count(); }
  void on_eviction(const Key& key) override;

  size_t take_note(size_t database, Key& key, const ExpireRule& rule);
  void deliver(std::span<const Note> notes, std::string_view& bytes);
  bool append(Stream& stream, const Note& note, std::string_view name, std::string_view value);
  void trim(Key& key, size_t database, uint64_t max_length, size_t appended);
  void complain(std::string_view stream, size_t lost);

  RuleParts parts_;
  Gate& gate_ = parts_.keyspace.gate();
  std::vector<Note> notes_;
  std::string bytes_;
  WallTime complained_at_;
};

}  // namespace mayfly
