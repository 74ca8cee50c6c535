#include <algorithm>

#include "storage/snapshot/blobs.hpp"
#include "storage/snapshot/streams.hpp"

namespace mayfly::rdb {
namespace {

// The entries of a run share its field names, so a short run could stand for any amount of data.
// Redis puts 100 entries in a run by default.
constexpr size_t kMaxRunExpansion = 256;

void require(bool condition) {
  if (!condition) throw DataError("a stream contradicts itself");
}

class StreamReader {
 public:
  StreamReader(Decoder& input, Tag tag, Stream& stream)
      : input_(input), tag_(tag), stream_(stream) {}

  void read() {
    for (uint64_t runs = input_.length(); runs > 0; --runs) read_run();
    read_history();
    for (uint64_t groups = input_.length(); groups > 0; --groups) {
      ConsumerGroup* const group = stream_.add_group(input_.string(room_));
      require(group != nullptr);
      read_group(*group);
    }
    if (tag_ >= Tag::Stream4) read_idempotence();
  }

 private:
  StreamId id() { return {input_.length(), input_.length()}; }
  static StreamId raw_id(Decoder& from) { return {from.big_endian(8), from.big_endian(8)}; }

  int64_t count() {
    const uint64_t number = input_.length();
    require(number <= INT64_MAX);
    return static_cast<int64_t>(number);
  }

  // None for a negative one.
  std::optional<WallTime> time() {
    const auto milliseconds = input_.little_endian<int64_t>();
    if (milliseconds < 0) return std::nullopt;
    return WallTime(std::chrono::milliseconds(milliseconds));
  }

  void read_run() {
    Decoder name(input_.string(room_));
    const StreamId origin = raw_id(name);
    require(name.done());

    BlobReader run(BlobForm::Listpack, input_.string(room_));
    run_allowance_ = kMaxRunExpansion * room_.size();
    run.next();  // The numbers of live
    run.next();  // and of deleted entries.
    std::vector<std::string> names;
    for (int64_t left = run.next_integer(); left > 0; --left) names.emplace_back(run.next());
    require(run.next_integer() == 0);
    while (!run.done()) read_entry(run, origin, names);
  }

  void read_entry(BlobReader& run, StreamId origin, std::span<const std::string> run_names) {
    const int64_t flags = run.next_integer();
    const StreamId entry_id{origin.milliseconds + static_cast<uint64_t>(run.next_integer()),
                            origin.sequence + static_cast<uint64_t>(run.next_integer())};
    const bool has_run_fields = (flags & kEntryHasRunFields) != 0;
    const int64_t field_count = has_run_fields ? std::ssize(run_names) : run.next_integer();
    texts_.clear();
    for (int64_t field = 0; field < field_count; ++field) {
      for (const bool is_shared : {has_run_fields, false}) {
        spend(texts_.emplace_back(is_shared ? run_names[field] : run.next()).size());
      }
    }
    run.next();
    if ((flags & kEntryIsDeleted) != 0) return;

    size_t bytes = 0;
    for (const std::string& text : texts_) bytes += text.size();
    require(field_count > 0 && bytes <= StreamEntries::kMaxFieldBytes &&
            entry_id > stream_.history().last_id);
    fields_.assign_range(texts_);
    stream_.append(entry_id, fields_);
  }

  void spend(size_t bytes) {
    if (bytes > run_allowance_) throw DataError("a stream repeats long field names too often");
    run_allowance_ -= bytes;
  }

  void read_history() {
    Stream::History history{.entries_added = input_.length()};
    require(history.entries_added == stream_.entries().size());
    history.last_id = id();
    if (tag_ >= Tag::Stream2) {
      id();  // Of the first entry.
      history.max_deleted_id = id();
      history.entries_added = std::min<uint64_t>(input_.length(), INT64_MAX);  // Redis counts on.
    }
    require(history.last_id >= stream_.entries().last_id() &&
            history.entries_added >= stream_.entries().size());
    stream_.set_history(history);
  }

  // The pending entries come first, and then who has each.
  void read_group(ConsumerGroup& group) {
    group.last_delivered_id = id();
    if (tag_ >= Tag::Stream2) {
      if (const auto read = static_cast<int64_t>(input_.length()); read >= 0) {
        group.entries_read = read;
      }
    }
    std::vector<PendingEntry> pending;
    for (uint64_t left = input_.length(); left > 0; --left) {
      const PendingEntry entry{raw_id(input_), nullptr, time().value_or(WallTime{}), count()};
      require(pending.empty() || pending.back().id < entry.id);
      pending.push_back(entry);
    }

    for (uint64_t left = input_.length(); left > 0; --left) {
      require(group.find_consumer(input_.string(room_)) == nullptr);
      Consumer& consumer = group.add_consumer(room_, time().value_or(WallTime{}));
      consumer.active_at = tag_ >= Tag::Stream3 ? time() : consumer.seen_at;
      hand_out(pending, &consumer, group);
    }
    if (tag_ >= Tag::Stream5) hand_out(pending, nullptr, group);
    require(group.pending().size() == pending.size());
  }

  void hand_out(std::span<PendingEntry> pending, Consumer* owner, ConsumerGroup& group) {
    for (uint64_t left = input_.length(); left > 0; --left) {
      const StreamId wanted = raw_id(input_);
      const auto entry = std::ranges::lower_bound(pending, wanted, {}, &PendingEntry::id);
      require(entry != pending.end() && entry->id == wanted && !group.pending().find(wanted));
      entry->owner = owner;
      group.set_pending(*entry);
    }
  }

  // Without producers, there are only settings and counters of a feature that is not in use.
  void read_idempotence() {
    input_.length();
    input_.length();
    if (input_.length() > 0) {
      throw DataError("the stream has idempotent producers, which Mayfly does not support");
    }
    input_.length();
    input_.length();
  }

  Decoder& input_;
  Tag tag_;
  Stream& stream_;
  std::string room_;
  size_t run_allowance_ = 0;
  std::vector<std::string> texts_;
  std::vector<std::string_view> fields_;
};

}  // namespace

void read_stream(Decoder& input, Tag tag, Stream& stream) {
  StreamReader(input, tag, stream).read();
}

}  // namespace mayfly::rdb
