// Takes snapshots of all the data, and loads them: for the dump, the log's base and replicas alike.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "server/dispatch/dispatcher.hpp"
#include "server/host.hpp"
#include "server/scripting/scripts.hpp"
#include "storage/snapshot/snapshot.hpp"

namespace mayfly {

class Snapshots {
 public:
  struct Parts {
    const Settings& settings;
    const Clock& clock;
    Host& host;
    Keyspace& keyspace;
    Scripts& scripts;
    MemoryKeeper& memory;
    const MemoryLimit& limit;
    Dispatcher& dispatcher;
  };

  struct Progress {
    WallTime started_at;
    uint64_t total_bytes;
    uint64_t loaded_bytes = 0;
  };

  // While one exists, clients are told that data is loading, and the log shows how far it has got.
  class Loading {
   public:
    Loading(Snapshots& snapshots, uint64_t total_bytes);
    Loading(const Loading&) = delete;
    Loading& operator=(const Loading&) = delete;
    ~Loading() { snapshots_.loading_.reset(); }

    // Counts bytes that are about to be loaded, and gives the clients a turn.
    void advance(size_t bytes);

   private:
    Snapshots& snapshots_;
    SteadyTime next_report_;
  };

  explicit Snapshots(const Parts& parts) : parts_(parts) {}

  // For a snapshot of everything, as the settings ask for it.
  rdb::WriteOptions options(rdb::Notes notes) const;

  // The file is durable on return, but for its name. Throws DiskError.
  void write_file(const std::string& path, rdb::Notes notes) const;

  // Replaces all keys and libraries, or throws DataError and changes nothing.
  void load(rdb::SnapshotReader& reader) const;

  const std::optional<Progress>& loading() const { return loading_; }

  // There is one child at a time, since each may come to cost a copy of the memory. Its turn is
  // over when the job is destroyed.
  bool has_child() const { return has_child_; }
  std::unique_ptr<Job> start_child(const std::function<void()>& work);
  StreamingChild start_streaming_child(const StreamingChild::Work& work);

  uint64_t fork_count() const { return fork_count_; }
  Duration last_fork_time() const { return last_fork_time_; }

 private:
  class Child;

  std::unique_ptr<Job> adopt(std::unique_ptr<Job> child, SteadyTime start);
  void set_has_child(bool has_child);

  Parts parts_;
  std::optional<Progress> loading_;
  bool has_child_ = false;
  uint64_t fork_count_ = 0;
  Duration last_fork_time_{};
};

}  // namespace mayfly
