#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include <fmt/format.h>

#include "protocol/ascii.hpp"
#include "protocol/words.hpp"
#include "storage/snapshot/snapshot.hpp"
#include "storage/snapshot/values.hpp"

namespace mayfly::rdb {
namespace {

constexpr size_t kMinKeyBytes = 8;  // For believing how many keys a file has.
constexpr size_t kShownKeyBytes = 200;

Version read_version(Decoder& input) {
  const std::string_view header = input.bytes(kHeaderBytes);
  if (!SnapshotReader::recognises(header)) throw DataError("it is not an RDB file");
  Version version = 0;
  std::from_chars(std::find_if(header.begin(), header.end(), is_digit), header.end(), version);
  if (header.starts_with(kMayflyMagic)) version += kMayflyVersions;
  if (!is_known(version) || header != header_of(version)) {
    throw DataError(fmt::format("its format is {}, and Mayfly reads up to {}, {} and {}",
                                quote(header), header_of(kLastRedisVersion),
                                header_of(kValkeyVersion), header_of(kMemberDeadlinesVersion)));
  }
  return version;
}

// What the records before a key have said of it.
struct Preface {
  Deadline deadline;
  SavedUse use;
};

Deadline deadline_at(int64_t milliseconds) {
  return Deadline::at(WallTime(std::chrono::milliseconds(milliseconds)));
}

[[noreturn]] void fail_on(std::string_view key, std::string_view cause) {
  throw DataError(fmt::format("key {}: {}", quote(key.substr(0, kShownKeyBytes)), cause));
}

// Adding a key misses the cache twice, which costs far more than decoding it. So strings, which
// most keys are, wait until there are enough to prefetch for together.
class KeyLoader {
 public:
  KeyLoader(Decoder& input, Version version, Prefetcher& prefetcher)
      : input_(input), values_(input, version), prefetcher_(prefetcher) {}

  void select(Database& database) {
    flush();
    database_ = &database;
  }

  void read(Tag tag, const Preface& preface) {
    Waiting& next = waiting_[count_];
    input_.string(next.name);
    next.preface = preface;
    try {
      if (tag == Tag::String) {
        input_.string(next.value);
      } else {
        add(next, [&](Key& key) { values_.read(tag, key, preface.deadline); });
        return;
      }
    } catch (const DataError& error) {
      fail_on(next.name, error.what());
    }
    if (++count_ == waiting_.size() || next.value.size() > kMaxWaitingBytes) flush();
  }

  void flush() {
    const std::span batch = std::span(waiting_).first(std::exchange(count_, 0));
    prefetcher_.clear();
    for (const Waiting& each : batch) prefetcher_.add(database_->table(), each.name, true);
    prefetcher_.run();
    prefetcher_.expect(0);
    for (Waiting& each : batch) {
      try {
        add(each,
            [&](Key& key) { key.set_string(each.value, each.preface.deadline, kUnannounced); });
      } catch (const DataError& error) {
        prefetcher_.clear();
        fail_on(each.name, error.what());
      }
      each.value.clear();
      if (each.value.capacity() > kMaxWaitingBytes) each.value.shrink_to_fit();
    }
    prefetcher_.clear();
  }

 private:
  static constexpr size_t kMaxWaitingBytes = 64 * 1024;

  struct Waiting {
    std::string name;
    std::string value;
    Preface preface;
  };

  void add(const Waiting& waiting, const auto& fill) {
    Key key = database_->write(waiting.name);
    if (key) throw DataError("it is there twice");
    fill(key);
    if (key) key.restore_use(waiting.preface.use);
  }

  Decoder& input_;
  ValueReader values_;
  Prefetcher& prefetcher_;
  Database* database_ = nullptr;
  std::array<Waiting, 64> waiting_;
  size_t count_ = 0;
};

Database& database_at(Staging& staging, uint64_t index) {
  if (index < staging.databases().size()) return staging.databases()[index];
  throw DataError(fmt::format("it has keys in database {}, and `databases` is only {}", index,
                              staging.databases().size()));
}

}  // namespace

bool SnapshotReader::recognises(std::string_view start) {
  return start.starts_with(kRedisMagic) || start.starts_with(kValkeyMagic) ||
         start.starts_with(kMayflyMagic);
}

SnapshotReader::SnapshotReader(Decoder& input) : input_(input), version_(read_version(input)) {
  while ((next_ = input_.tag()) == Tag::Note) read_note();
}

void SnapshotReader::read_note() {
  std::string name;
  input_.string(name);
  input_.string(notes_[name]);
}

std::vector<std::string> SnapshotReader::read_into(Staging& staging) {
  std::vector<std::string> libraries;
  KeyLoader keys(input_, version_, staging.prefetcher());
  Database* database = &database_at(staging, 0);
  keys.select(*database);
  Preface preface;
  uint64_t believable_keys = input_.size() / kMinKeyBytes;
  for (; next_ != Tag::End; next_ = input_.tag()) {
    switch (next_) {
      case Tag::Note: read_note(); break;
      case Tag::Library: input_.string(libraries.emplace_back()); break;
      case Tag::Database:
        database = &database_at(staging, input_.length());
        keys.select(*database);
        break;
      case Tag::SlotSizes: input_.length(), input_.length(), input_.length(); break;
      case Tag::DatabaseSize: {
        const uint64_t count = std::min(input_.length(), believable_keys);
        believable_keys -= count;
        database->reserve(count);
        input_.length();  // How many have deadlines.
        break;
      }
      case Tag::DeadlineMilliseconds:
        preface.deadline = deadline_at(input_.little_endian<int64_t>());
        break;
      case Tag::DeadlineSeconds:
        preface.deadline = deadline_at(int64_t{1000} * input_.little_endian<int32_t>());
        break;
      case Tag::IdleTime: preface.use.idle_seconds = input_.length(); break;
      case Tag::Frequency: preface.use.frequency = input_.byte(); break;
      case Tag::ModuleData:
        throw DataError(fmt::format("it has the data {} of a module, and Mayfly has no modules",
                                    read_module_name(input_)));
      case Tag::KeyMetadata:
        throw DataError("it has metadata of a module or a cluster, and Mayfly has neither");
      case Tag::EarlyLibrary:
        throw DataError("it has functions in the format of a release candidate of Redis 7.0");
      default: keys.read(next_, std::exchange(preface, {}));
    }
  }
  keys.flush();
  check_sum();
  return libraries;
}

// With `rdbchecksum no`, Redis writes 0.
void SnapshotReader::check_sum() {
  if (version_ < kFirstChecksumVersion) return;
  const uint64_t actual = input_.checksum();
  const auto stated = input_.little_endian<uint64_t>();
  if (stated != 0 && stated != actual) throw DataError("its checksum is wrong");
}

}  // namespace mayfly::rdb
