#include <algorithm>

#include "storage/snapshot/blobs.hpp"
#include "storage/snapshot/streams.hpp"

namespace mayfly::rdb {
namespace {

// Redis's defaults for `stream-node-max-*` and `stream-idmp-*`.
constexpr size_t kRunEntries = 100;
constexpr size_t kRunBytes = 4096;
constexpr uint64_t kIdempotenceSeconds = 100;
constexpr uint64_t kIdempotenceEntries = 100;

void write_id(Encoder& output, StreamId id) {
  output.length(id.milliseconds);
  output.length(id.sequence);
}

void write_raw_id(Encoder& output, StreamId id) {
  output.big_endian(id.milliseconds);
  output.big_endian(id.sequence);
}

void write_time(Encoder& output, WallTime time) {
  output.little_endian(time.time_since_epoch().count());
}

// Runs are cut by the sizes of their fields, so that they can be counted before they are written.
size_t length_of_run(const StreamEntries& entries, StreamEntries::Position& position) {
  size_t count = 0;
  for (size_t bytes = 0; position != entries.end() && count < kRunEntries && bytes < kRunBytes;
       ++position, ++count) {
    entries.at(position).for_each_field([&](std::string_view name, std::string_view value) {
      bytes += name.size() + value.size();
    });
  }
  return count;
}

std::vector<std::string_view> names_in(const StreamEntry& entry) {
  std::vector<std::string_view> names;
  entry.for_each_field([&](std::string_view name, auto /*value*/) { names.push_back(name); });
  return names;
}

bool has_names(const StreamEntry& entry, std::span<const std::string_view> names) {
  bool same = entry.field_count() == names.size();
  size_t index = 0;
  entry.for_each_field(
      [&](std::string_view name, auto /*value*/) { same = same && name == names[index++]; });
  return same;
}

// A run starts with the ID and the names of its first entry, to which the others refer.
void write_run(Encoder& output, const StreamEntries& entries, StreamEntries::Position& position,
               size_t count) {
  const StreamId origin = entries.id_at(position);
  const std::vector<std::string_view> names = names_in(entries.at(position));
  ListpackWriter run;
  for (const size_t number : {count, size_t{0}, names.size()})
    run.add(static_cast<int64_t>(number));
  for (const std::string_view name : names) run.add(name);
  run.add(int64_t{0});

  for (; count > 0; --count, ++position) {
    const StreamEntry entry = entries.at(position);
    const bool has_run_fields = has_names(entry, names);
    const auto fields = static_cast<int64_t>(entry.field_count());
    run.add(has_run_fields ? kEntryHasRunFields : 0);
    run.add(static_cast<int64_t>(entry.id().milliseconds - origin.milliseconds));
    run.add(static_cast<int64_t>(entry.id().sequence - origin.sequence));
    if (!has_run_fields) run.add(fields);
    entry.for_each_field([&](std::string_view name, std::string_view value) {
      if (!has_run_fields) run.add(name);
      run.add(value);
    });
    run.add(has_run_fields ? 3 + fields : 4 + 2 * fields);  // The items just written.
  }
  output.length(sizeof origin);
  write_raw_id(output, origin);
  output.string(run.finish());
}

void write_entries(Encoder& output, const StreamEntries& entries) {
  std::vector<size_t> runs;
  for (auto position = entries.begin(); position != entries.end();) {
    runs.push_back(length_of_run(entries, position));
  }
  output.length(runs.size());
  auto position = entries.begin();
  for (const size_t count : runs) write_run(output, entries, position, count);
}

void write_group(Encoder& output, const ConsumerGroup& group, Tag tag) {
  write_id(output, group.last_delivered_id);
  output.length(group.entries_read.value_or(-1));
  output.length(group.pending().size());
  for (const PendingEntry& entry : group.pending()) {
    write_raw_id(output, entry.id);
    write_time(output, entry.delivered_at);
    output.length(entry.delivery_count);
  }
  output.length(group.consumers().size());
  for (const auto& [name, consumer] : group.consumers()) {
    output.string(name);
    write_time(output, consumer.seen_at);
    write_time(output, consumer.active_at.value_or(WallTime(std::chrono::milliseconds(-1))));
    output.length(consumer.pending().size());
    for (const auto [id] : consumer.pending()) write_raw_id(output, id);
  }
  if (tag < Tag::Stream5) return;
  output.length(group.unowned_count());
  auto waiting = group.longest_waiting().begin();
  for (size_t left = group.unowned_count(); left > 0; --left, ++waiting) {
    write_raw_id(output, waiting->id);
  }
}

}  // namespace

Tag tag_of(const Stream& stream) {
  const bool has_unowned = std::ranges::any_of(
      stream.groups(), [](const auto& named) { return named.second->unowned_count() > 0; });
  return has_unowned ? Tag::Stream5 : Tag::Stream3;
}

void write_stream(Encoder& output, const Stream& stream) {
  const Tag tag = tag_of(stream);
  write_entries(output, stream.entries());
  output.length(stream.entries().size());
  write_id(output, stream.history().last_id);
  write_id(output, stream.entries().first_id());
  write_id(output, stream.history().max_deleted_id);
  output.length(stream.history().entries_added);
  output.length(stream.groups().size());
  for (const auto& [name, group] : stream.groups()) {
    output.string(name);
    write_group(output, *group, tag);
  }
  if (tag < Tag::Stream4) return;
  output.length(kIdempotenceSeconds);
  output.length(kIdempotenceEntries);
  for (int counter = 0; counter < 3; ++counter) output.length(0);  // Producers, IDs, duplicates.
}

}  // namespace mayfly::rdb
