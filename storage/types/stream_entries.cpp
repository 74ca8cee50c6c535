#include "storage/types/stream_entries.hpp"

#include <array>
#include <memory>

namespace mayfly {
namespace {

constexpr size_t kMaxLayouts = 8;
constexpr size_t kMaxLayoutBytes = 4096;
constexpr size_t kMaxHeaderBytes = 4 * varint_size(UINT64_MAX);
constexpr size_t kStackItemBytes = 4096;

}  // namespace

StreamEntries::Position StreamEntries::lower_bound(StreamId id) const {
  return items_.partition_point([&](std::string_view item) { return id_of(item) < id; });
}

StreamEntries::Position StreamEntries::upper_bound(StreamId id) const {
  return items_.partition_point([&](std::string_view item) { return id_of(item) <= id; });
}

std::optional<StreamEntry> StreamEntries::find(StreamId id) const {
  return EntryFinder(*this).find(id);
}

StreamEntry StreamEntries::at(const Position& position) const {
  StreamEntry entry(*position);
  entry.id_ = read_id(entry.values_);
  if (const size_t layout = entry.values_.varint(); layout != 0) {
    entry.field_count_ = layouts_[layout - 1].field_count;
    entry.names_ = layouts_[layout - 1].names;
  } else {
    entry.field_count_ = entry.values_.varint();
  }
  return entry;
}

void StreamEntries::append(StreamId id, StreamFields fields) {
  if (empty()) {
    origin_milliseconds_ = id.milliseconds;
    first_chunk_reach_ = {};
    if (!layouts_.empty()) layouts_.resize(layouts_.front().fits(fields) ? 1 : 0);
  }
  const size_t layout = layout_for(fields);
  const size_t step = layout != 0 ? 2 : 1;
  size_t bytes = kMaxHeaderBytes;
  for (size_t i = step - 1; i < fields.size(); i += step) bytes += packed_size(fields[i]);

  std::array<char, kStackItemBytes> on_stack;
  std::unique_ptr<char[]> on_heap;
  if (bytes > on_stack.size()) on_heap = std::make_unique_for_overwrite<char[]>(bytes);
  char* const item = on_heap ? on_heap.get() : on_stack.data();

  char* out = write_varint(item, id.milliseconds - origin_milliseconds_);
  out = write_varint(write_varint(out, id.sequence), layout);
  if (layout == 0) out = write_varint(out, fields.size() / 2);
  for (size_t i = step - 1; i < fields.size(); i += step) out = write_packed(out, fields[i]);
  items_.push(End::Back, {item, out});
}

bool StreamEntries::Layout::fits(StreamFields fields) const {
  if (fields.size() != 2 * field_count) return false;
  PackedReader reader(names);
  for (size_t i = 0; i < fields.size(); i += 2) {
    if (!same_bytes(reader.item(), fields[i])) return false;
  }
  return true;
}

// Finds a layout or makes one. Zero means that the entry has to hold its own names.
size_t StreamEntries::layout_for(StreamFields fields) {
  for (size_t i = 0; i < layouts_.size(); ++i) {
    if (layouts_[i].fits(fields)) return i + 1;
  }
  if (layouts_.size() == kMaxLayouts) return 0;
  size_t bytes = 0;
  for (size_t i = 0; i < fields.size(); i += 2) bytes += packed_size(fields[i]);
  if (bytes > kMaxLayoutBytes) return 0;

  layouts_.push_back({fields.size() / 2, std::string(bytes, '\0')});
  char* out = layouts_.back().names.data();
  for (size_t i = 0; i < fields.size(); i += 2) out = write_packed(out, fields[i]);
  return layouts_.size();
}

bool StreamEntries::erase(StreamId id) {
  const Position position = lower_bound(id);
  if (position == end() || id_at(position) != id) return false;
  position == begin() ? pop_front(1) : items_.erase(position);
  return true;
}

// A stream that is trimmed by age asks this at every append, and the answer is mostly no.
bool StreamEntries::first_chunk_is_below(StreamId id) {
  if (id <= first_chunk_reach_) return false;
  first_chunk_reach_ = id_at(items_.at(first_chunk_size() - 1));
  return first_chunk_reach_ < id;
}

size_t StreamEntries::memory_bytes() const {
  size_t bytes = items_.memory_bytes();
  for (const Layout& layout : layouts_) bytes += sizeof layout + layout.names.size();
  return bytes;
}

std::optional<StreamEntry> EntryFinder::find(StreamId id) {
  if (!is_at(id)) next_ = entries_.lower_bound(id);
  if (!is_at(id)) return std::nullopt;
  const StreamEntry entry = entries_.at(next_);
  ++next_;
  return entry;
}

}  // namespace mayfly
