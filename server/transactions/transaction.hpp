#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "protocol/request_parser.hpp"

namespace mayfly {

struct Command;

// The requests that a client has queued since MULTI. A small queue's memory serves the next.
class Transaction {
 public:
  bool is_open() const { return is_open_; }
  void begin() { is_open_ = true; }

  // A request was refused, so EXEC will run none.
  bool is_spoiled() const { return is_spoiled_; }
  void spoil() { is_spoiled_ = is_open_; }

  void add(Command& command, Arguments arguments) {
    if (is_spoiled_) return;
    requests_.push_back({&command, arguments.size()});
    for (const std::string_view argument : arguments) {
      bytes_ += argument;
      sizes_.push_back(static_cast<uint32_t>(argument.size()));
    }
  }

  size_t size() const { return requests_.size(); }

  // Calls visit(command, arguments) for each request in turn. `views` is room for the arguments.
  template <class Visit>
  void for_each(std::vector<std::string_view>& views, Visit visit) const {
    views.clear();
    const char* next = bytes_.data();
    for (const uint32_t size : sizes_) next += views.emplace_back(next, size).size();
    Arguments rest = views;
    for (const auto& [command, count] : requests_) {
      visit(*command, std::exchange(rest, rest.subspan(count)).first(count));
    }
  }

  void end() {
    constexpr size_t kRetainedBytes = 2048;
    is_open_ = is_spoiled_ = false;
    requests_.clear();
    sizes_.clear();
    bytes_.clear();
    if (memory_bytes() <= kRetainedBytes) return;
    requests_.shrink_to_fit();
    sizes_.shrink_to_fit();
    bytes_.shrink_to_fit();
  }

  size_t memory_bytes() const {
    return requests_.capacity() * sizeof(Request) + sizes_.capacity() * sizeof(uint32_t) +
           bytes_.size() + (is_open_ ? 0 : bytes_.capacity());
  }

 private:
  struct Request {
    Command* command;
    size_t argument_count;
  };

  bool is_open_ = false;
  bool is_spoiled_ = false;
  std::vector<Request> requests_;
  std::vector<uint32_t> sizes_;
  std::string bytes_;
};

}  // namespace mayfly
