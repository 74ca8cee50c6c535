#include "commands/fake_disk.hpp"

#include <cerrno>
#include <utility>

namespace mayfly::test {
namespace {

bool is_directly_in(const std::string& path, const std::string& directory) {
  return path.substr(0, path.rfind('/')) == directory;
}

}  // namespace

class FakeDisk::OpenFile final : public File {
 public:
  OpenFile(FakeDisk& disk, std::shared_ptr<Node> node, bool holds_lock = false)
      : disk_(disk), node_(std::move(node)), holds_lock_(holds_lock) {}
  ~OpenFile() override { node_->is_locked &= !holds_lock_; }

  uint64_t size() const override { return node_->bytes.size(); }

  size_t read(uint64_t offset, std::span<char> room) override {
    disk_.attempt("read");
    return node_->bytes.copy(room.data(), std::min<size_t>(room.size(), 100'000), offset);
  }

  // As a disk fills up, a short write comes before the error.
  size_t write(std::span<const std::string_view> pieces) override {
    const size_t before = node_->bytes.size();
    if (disk_.fails("write")) {
      if (std::exchange(was_short_, true) || pieces[0].size() < 2) throw DiskError("full", ENOSPC);
      disk_.end_of_failures_ += disk_.end_of_failures_ >= disk_.calls_ ? 1 : 0;
      node_->bytes += pieces[0].substr(0, pieces[0].size() / 2);
    } else {
      was_short_ = false;
      for (const std::string_view piece : pieces) node_->bytes += piece;
    }
    return node_->bytes.size() - before;
  }

  void truncate(uint64_t size) override {
    disk_.attempt("truncate");
    node_->bytes.resize(size);
    node_->flushed = std::min(node_->flushed, size);
  }

  void start_writeback() override {}

  // Like Linux, it gives up on the pages that it has failed to write, and leaves a hole.
  void sync() override {
    const size_t from = std::exchange(node_->flushed, node_->bytes.size());
    disk_.attempt("sync");
    node_->durable_bytes.resize(from);
    node_->durable_bytes += node_->bytes.substr(from);
  }

 private:
  FakeDisk& disk_;
  std::shared_ptr<Node> node_;
  bool holds_lock_;
  bool was_short_ = false;
};

bool FakeDisk::fails(const std::string& action) {
  ++counts_[action];
  const uint64_t call = calls_++;
  return action == failing_action || (call >= first_failure_ && call < end_of_failures_);
}

void FakeDisk::attempt(const std::string& action) {
  if (fails(action)) throw DiskError("cannot " + action, EIO);
}

void FakeDisk::cut_power(Random& random) {
  if (random.below(2) == 0) names_ = durable_names_;
  for (auto& [path, node] : names_) {
    const std::string unsynced = node->bytes.substr(node->flushed);
    node->bytes = node->durable_bytes;
    if (node->bytes.size() == node->flushed) {
      node->bytes += unsynced.substr(0, random.below(unsynced.size() + 1));
    }
    node->durable_bytes = node->bytes;
    node->flushed = node->bytes.size();
  }
  durable_names_ = names_;
}

void FakeDisk::put(const std::string& path, const std::string& bytes) {
  names_[path] = durable_names_[path] = std::make_shared<Node>(Node{bytes, bytes, bytes.size()});
}

std::map<std::string, std::string> FakeDisk::files() const {
  std::map<std::string, std::string> all;
  for (const auto& [path, node] : names_) all[path] = node->bytes;
  return all;
}

bool FakeDisk::exists(const std::string& path) {
  attempt("examine");
  return names_.contains(path);
}

std::unique_ptr<File> FakeDisk::open(const std::string& path) {
  attempt("open");
  if (!names_.contains(path)) throw DiskError("cannot open " + path, ENOENT);
  return std::make_unique<OpenFile>(*this, names_[path]);
}

std::unique_ptr<File> FakeDisk::create(const std::string& path) {
  attempt("create");
  return std::make_unique<OpenFile>(*this, names_[path] = std::make_shared<Node>());
}

std::unique_ptr<File> FakeDisk::lock(const std::string& path) {
  attempt("create");
  const auto node = names_.try_emplace(path, std::make_shared<Node>()).first->second;
  if (std::exchange(node->is_locked, true)) return nullptr;
  return std::make_unique<OpenFile>(*this, node, true);
}

void FakeDisk::rename(const std::string& from, const std::string& to) {
  attempt("rename");
  names_[to] = names_.at(from);
  names_.erase(from);
}

void FakeDisk::remove(const std::string& path) {
  attempt("remove");
  names_.erase(path);
}

void FakeDisk::make_directory(const std::string& path) {
  attempt("create");
  names_.try_emplace(path, std::make_shared<Node>());
}

void FakeDisk::sync_directory(const std::string& path) {
  attempt("sync directory");
  std::erase_if(durable_names_,
                [&](const auto& named) { return is_directly_in(named.first, path); });
  for (const auto& named : names_) {
    if (is_directly_in(named.first, path)) durable_names_.insert(named);
  }
}

std::vector<std::string> FakeDisk::list(const std::string& directory) {
  attempt("list");
  std::vector<std::string> found;
  for (const auto& [path, node] : names_) {
    if (is_directly_in(path, directory)) found.push_back(path.substr(directory.size() + 1));
  }
  return found;
}

}  // namespace mayfly::test
