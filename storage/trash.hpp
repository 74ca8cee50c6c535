#pragma once

#include <memory>
#include <vector>

#include "storage/box.hpp"

namespace mayfly {

// Holds what has been deleted but may be too large to free while a client waits.
class Trash {
 public:
  Trash() = default;
  Trash(const Trash&) = delete;
  Trash& operator=(const Trash&) = delete;
  ~Trash() { release_all(); }

  void discard(std::unique_ptr<Disposable> object) {
    if (object && !object->is_quick_to_free()) pending_.push_back(std::move(object));
  }

  size_t size() const { return pending_.size(); }
  bool empty() const { return pending_.empty(); }

  // Needs !empty(). What it frees may discard more.
  void release_some() {
    std::unique_ptr<Disposable> object = std::move(pending_.back());
    pending_.pop_back();
    if (!object->release_some()) discard(std::move(object));
  }

  void release_all() {
    while (!empty()) release_some();
  }

 private:
  std::vector<std::unique_ptr<Disposable>> pending_;
};

}  // namespace mayfly
