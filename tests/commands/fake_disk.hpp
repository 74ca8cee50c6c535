#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "expire/random.hpp"
#include "server/disk.hpp"

namespace mayfly::test {

// A disk in memory that keeps only what it has been made to promise, and fails when told to.
class FakeDisk final : public Disk {
 public:
  struct Node {
    std::string bytes;
    std::string durable_bytes;
    size_t flushed = 0;  // How many of `bytes` the kernel believes to be durable.
    bool is_locked = false;
  };

  // Of the calls from now on, `count` fail after the first `spared`.
  void fail_calls(uint64_t spared, uint64_t count = UINT64_MAX / 2) {
    first_failure_ = calls_ + spared;
    end_of_failures_ = first_failure_ + count;
  }
  void heal() {
    fail_calls(0, 0);
    failing_action.clear();
  }
  uint64_t calls() const { return calls_; }

  // Every call of this kind fails, such as "write" or "sync".
  std::string failing_action;

  // Each file keeps what was synced, and perhaps some of the rest. So does the list of names.
  void cut_power(Random& random);

  std::string& contents(const std::string& path) { return names_.at(path)->bytes; }
  void put(const std::string& path, const std::string& bytes);
  std::map<std::string, std::string> files() const;
  uint64_t count_of(const std::string& action) { return counts_[action]; }

  bool exists(const std::string& path) override;
  std::unique_ptr<File> open(const std::string& path) override;
  std::unique_ptr<File> open_to_append(const std::string& path) override { return open(path); }
  std::unique_ptr<File> create(const std::string& path) override;
  std::unique_ptr<File> lock(const std::string& path) override;
  void rename(const std::string& from, const std::string& to) override;
  void remove(const std::string& path) override;
  void make_directory(const std::string& path) override;
  void sync_directory(const std::string& path) override;
  std::vector<std::string> list(const std::string& directory) override;

 private:
  class OpenFile;
  using Names = std::map<std::string, std::shared_ptr<Node>>;

  bool fails(const std::string& action);
  void attempt(const std::string& action);

  Names names_;
  Names durable_names_;
  std::map<std::string, uint64_t> counts_;
  uint64_t calls_ = 0;
  uint64_t first_failure_ = 0;
  uint64_t end_of_failures_ = 0;
};

}  // namespace mayfly::test
