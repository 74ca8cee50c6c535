#include "server/persistence/snapshots.hpp"

#include <spdlog/spdlog.h>

#include "conf/version.hpp"
#include "protocol/words.hpp"
#include "server/disk.hpp"

namespace mayfly {
namespace {

constexpr Duration kReportPeriod = std::chrono::seconds(2);
constexpr size_t kWritebackBytes = size_t{4} << 20;

}  // namespace

class Snapshots::Child final : public Job {
 public:
  Child(Snapshots& snapshots, std::unique_ptr<Job> job)
      : snapshots_(snapshots), job_(std::move(job)) {
    snapshots_.set_has_child(true);
  }
  ~Child() override { snapshots_.set_has_child(false); }

  bool is_done() override { return job_->is_done(); }
  void finish() override { job_->finish(); }

 private:
  Snapshots& snapshots_;
  std::unique_ptr<Job> job_;
};

Snapshots::Loading::Loading(Snapshots& snapshots, uint64_t total_bytes)
    : snapshots_(snapshots), next_report_(snapshots.parts_.clock.steady() + kReportPeriod) {
  snapshots.loading_ = {snapshots.parts_.clock.wall(), total_bytes};
  snapshots.parts_.keyspace.gate().set_time(snapshots.loading_->started_at);
}

// A load that takes one piece is over before anyone need be told to wait.
void Snapshots::Loading::advance(size_t bytes) {
  const Parts& parts = snapshots_.parts_;
  auto& [started_at, total, loaded] = *snapshots_.loading_;
  if (loaded > 0) {
    parts.dispatcher.serve_while_busy("LOADING Redis is loading the dataset in memory", kLoading);
  }
  if (const SteadyTime now = parts.clock.steady(); now >= next_report_) {
    next_report_ = now + kReportPeriod;
    spdlog::info("Loading: {} of {} MB", loaded >> 20, total >> 20);
  }
  loaded += bytes;
}

rdb::WriteOptions Snapshots::options(rdb::Notes notes) const {
  const auto now = std::chrono::floor<std::chrono::seconds>(parts_.clock.wall());
  notes.insert({{"redis-ver", std::string(kRedisVersion)},
                {"redis-bits", "64"},
                {"ctime", std::to_string(now.time_since_epoch().count())},
                {"mayfly-ver", std::string(mayfly_version())}});
  return {.notes = std::move(notes),
          .libraries = parts_.scripts.library_sources(),
          .compresses = parts_.settings.rdbcompression,
          .keeps_stamps = parts_.limit.uses_stamps()};
}

void Snapshots::write_file(const std::string& path, rdb::Notes notes) const {
  const std::unique_ptr<File> file = parts_.host.disk().create(path);
  size_t unflushed = 0;
  rdb::write_snapshot(parts_.keyspace, options(std::move(notes)), [&](std::string_view bytes) {
    file->write_all(bytes);
    unflushed += bytes.size();
    if (unflushed < kWritebackBytes) return;
    file->start_writeback();
    unflushed = 0;
  });
  file->sync();
}

void Snapshots::load(rdb::SnapshotReader& reader) const {
  Staging staging(parts_.keyspace);
  const std::vector<std::string> libraries = reader.read_into(staging);
  try {
    parts_.scripts.restore_libraries(libraries, Scripts::Restoring::Flush);
  } catch (const CommandError& error) {
    throw DataError(fmt::format("a function library does not load: {}", quote(error.what())));
  }
  parts_.keyspace.gate().begin_command(true);
  staging.commit();
}

std::unique_ptr<Job> Snapshots::start_child(const std::function<void()>& work) {
  const SteadyTime start = parts_.clock.steady();
  return adopt(parts_.host.start_child(work), start);
}

StreamingChild Snapshots::start_streaming_child(const StreamingChild::Work& work) {
  const SteadyTime start = parts_.clock.steady();
  StreamingChild child = parts_.host.start_streaming_child(work);
  child.job = adopt(std::move(child.job), start);
  return child;
}

std::unique_ptr<Job> Snapshots::adopt(std::unique_ptr<Job> child, SteadyTime start) {
  last_fork_time_ = parts_.clock.steady() - start;
  ++fork_count_;
  return std::make_unique<Child>(*this, std::move(child));
}

void Snapshots::set_has_child(bool has_child) {
  has_child_ = has_child;
  parts_.memory.set_sparing_pages(has_child);
  parts_.keyspace.gate().stamps.set_sparing_pages(has_child);
}

}  // namespace mayfly
