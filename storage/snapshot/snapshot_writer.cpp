#include "storage/snapshot/snapshot.hpp"
#include "storage/snapshot/values.hpp"

namespace mayfly::rdb {
namespace {

constexpr size_t kBufferBytes = 256 * 1024;

Version version_for(Keyspace& keyspace) {
  Version version = kBaseVersion;
  for (Database& database : keyspace.databases()) {
    if (database.member_index().size() == 0 && keyspace.arena().stream_count == 0) continue;
    database.for_each_held([&](Key& key) { version = std::max(version, version_of(tag_of(key))); });
  }
  return version;
}

void write_stamp(Encoder& output, const Key& key) {
  const Stamps& stamps = key.gate().stamps;
  if (stamps.counts_uses()) {
    output.tag(Tag::Frequency);
    output.little_endian(stamps.frequency(key.entry()));
  } else {
    output.tag(Tag::IdleTime);
    output.length(stamps.idle_time(key.entry()).count());
  }
}

void write_database(Encoder& output, Database& database, bool keeps_stamps) {
  output.tag(Tag::Database);
  output.length(database.index());
  output.tag(Tag::DatabaseSize);
  output.length(database.table().size());
  output.length(database.table().expires().size());
  database.for_each_held([&](Key& key) {
    if (key.deadline().is_set()) {
      output.tag(Tag::DeadlineMilliseconds);
      output.little_endian(key.deadline().unix_milliseconds());
    }
    if (keeps_stamps) write_stamp(output, key);
    const Tag tag = tag_of(key);
    output.tag(tag);
    output.string(key.name());
    write_value(output, key, tag);
  });
}

}  // namespace

void write_snapshot(Keyspace& keyspace, const WriteOptions& options, Encoder::Sink sink) {
  const Gate::IgnoringDeadlines ignoring(keyspace.gate());
  Encoder output(sink, options.compresses, kBufferBytes);
  output.bytes(header_of(options.has_keys ? version_for(keyspace) : kBaseVersion));
  for (const auto& [name, value] : options.notes) {
    output.tag(Tag::Note);
    output.string(name);
    output.string(value);
  }
  for (const std::string_view source : options.libraries) {
    output.tag(Tag::Library);
    output.string(source);
  }
  for (Database& database : keyspace.databases()) {
    if (options.has_keys && database.table().size() > 0)
      write_database(output, database, options.keeps_stamps);
  }
  output.tag(Tag::End);
  output.finish();
}

}  // namespace mayfly::rdb
