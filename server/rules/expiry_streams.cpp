#include "server/rules/expiry_streams.hpp"

#include <algorithm>
#include <array>

#include <spdlog/spdlog.h>

#include "protocol/words.hpp"
#include "server/commands/streams/streams.hpp"
#include "server/rules/value_text.hpp"
#include "storage/types/members.hpp"

namespace mayfly {
namespace {

using namespace std::chrono_literals;

// A stream that is far over its length comes down by this many entries more than it gains.
constexpr size_t kCatchUpEntries = 10'000;

constexpr size_t kRetainedBytes = 1 << 20;

// Every group has been given the entries up to this one. Without a group, nobody is known to have.
StreamId read_by_all(const Stream& stream) {
  StreamId last = stream.groups().empty() ? StreamId{} : StreamId::max();
  for (const auto& [name, group] : stream.groups()) last = std::min(last, group->last_delivered_id);
  return last;
}

}  // namespace

size_t ExpiryStreams::on_expiry(size_t database, Key& key) {
  const ExpireRule* const rule = parts_.rules.match(key.name());
  if (rule == nullptr || !rule->stream) return 0;
  if (!key.has_timed_members()) return take_note(database, key, *rule);

  // What counts is the key's last moment. It had the members that have died since, or had gone
  // already.
  const WallTime now = gate_.now();
  gate_.set_time(key.deadline().time());
  const size_t noted_bytes =
      Members(key, key.type()).size() > 0 ? take_note(database, key, *rule) : 0;
  gate_.set_time(now);
  return noted_bytes;
}

size_t ExpiryStreams::take_note(size_t database, Key& key, const ExpireRule& rule) {
  parts_.follow_up.request_atomically();
  const size_t start = bytes_.size();
  bytes_ += key.name();
  notes_.push_back({database, &rule, key.type(), key.deadline(), key.name().size()});
  if (rule.with_value) {
    if (!append_value_text(bytes_, key, kMaxValueBytes)) return kMaxValueBytes;
    notes_.back().value_size = bytes_.size() - start - key.name().size();
  }
  return bytes_.size() - start;
}

void ExpiryStreams::on_eviction(const Key& key) {
  const ExpireRule* const rule = key.deadline().is_set() ? parts_.rules.match(key.name()) : nullptr;
  if (rule != nullptr && rule->stream) ++parts_.stats.expiry_streams.evicted_keys;
}

void ExpiryStreams::settle() {
  std::string_view bytes = bytes_;
  for (auto first = notes_.begin(); first != notes_.end();) {
    const auto end = std::find_if(first, notes_.end(), [&](const Note& note) {
      return note.database != first->database || note.rule != first->rule;
    });
    deliver({first, end}, bytes);
    first = end;
  }
  notes_.clear();
  bytes_.clear();
  if (notes_.capacity() * sizeof(Note) + bytes_.capacity() > kRetainedBytes) {
    notes_.shrink_to_fit();
    bytes_.shrink_to_fit();
  }
}

// The notes have one database and one rule, and their bytes are taken off `bytes`.
void ExpiryStreams::deliver(std::span<const Note> notes, std::string_view& bytes) {
  const size_t database = notes.front().database;
  const ExpireRule& rule = *notes.front().rule;
  Key key = parts_.keyspace.database(database).write(*rule.stream);
  Stream* const stream = !key || key.type() == ValueType::Stream ? &ensure_stream(key) : nullptr;
  size_t appended = 0;
  for (const Note& note : notes) {
    const std::string_view name = bytes.substr(0, note.name_size);
    const std::string_view value = bytes.substr(name.size(), note.value_size.value_or(0));
    bytes.remove_prefix(name.size() + value.size());
    if (stream != nullptr && append(*stream, note, name, value)) ++appended;
  }
  if (appended < notes.size()) complain(*rule.stream, notes.size() - appended);
  if (appended == 0) return;
  parts_.stats.expiry_streams.entries += appended;
  gate_.count_quiet_change();
  gate_.report_consequence(database, key.name(), "xadd");
  if (rule.max_length) trim(key, database, *rule.max_length, appended);
}

bool ExpiryStreams::append(Stream& stream, const Note& note, std::string_view name,
                           std::string_view value) {
  const std::optional<StreamId> id = stream.next_id(gate_.now());
  if (!id) return false;
  const IntegerText deadline(note.deadline.unix_milliseconds());
  const std::array<std::string_view, 8> all{"key",
                                            name,
                                            "type",
                                            name_of(note.type),
                                            "deadline",
                                            deadline,
                                            note.value_size ? "value" : "value-omitted",
                                            note.value_size ? value : "too large"};
  const StreamFields fields = std::span(all).first(note.rule->with_value ? 8 : 6);
  stream.append(*id, fields);
  if (Effects& effects = parts_.effects; effects.is_enabled()) {
    effects.begin(note.database, 3 + fields.size());
    effects.add("XADD");
    effects.add(*note.rule->stream);
    effects.add(StreamIdText(*id));
    effects.add(fields);
  }
  return true;
}

// Only whole chunks go.
void ExpiryStreams::trim(Key& key, size_t database, uint64_t max_length, size_t appended) {
  auto& stream = key.box<Stream>();
  const StreamEntries& entries = stream.entries();
  const size_t size_before = entries.size();
  while (entries.size() - entries.first_chunk_size() >= max_length &&
         size_before - entries.size() < appended + kCatchUpEntries) {
    const size_t count = entries.first_chunk_size();
    parts_.stats.expiry_streams.trimmed_unread +=
        count - EntryRun(entries, entries.begin(), count, read_by_all(stream)).size;
    stream.trim({.threshold = entries.size() - count});
  }
  if (entries.size() == size_before) return;
  gate_.report_consequence(database, key.name(), "xtrim");
  parts_.effects.record(database, "XTRIM", key.name(), "MAXLEN",
                        static_cast<int64_t>(entries.size()));
}

void ExpiryStreams::complain(std::string_view stream, size_t lost) {
  parts_.stats.expiry_streams.undelivered += lost;
  if (std::chrono::abs(gate_.now() - complained_at_) < 1min) return;
  complained_at_ = gate_.now();
  spdlog::error(
      "Expiries are being lost: {} holds another type, or a stream that has used its last ID",
      quote(stream));
}

}  // namespace mayfly
