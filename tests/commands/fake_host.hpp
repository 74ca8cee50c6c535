#pragma once

#include <exception>
#include <functional>
#include <system_error>

#include "commands/fake_disk.hpp"
#include "server/host.hpp"

namespace mayfly::test {

// Its work is done at once, and it says so when the test lets it.
class FakeJob final : public Job {
 public:
  FakeJob(const std::function<void()>& work, const bool& is_held) : is_held_(is_held) {
    try {
      work();
    } catch (const DiskError&) {
      error_ = std::current_exception();
    }
  }

  bool is_done() override { return !is_held_; }
  void finish() override {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  const bool& is_held_;
  std::exception_ptr error_;
};

// All that a child has written, and then the end.
class RecordedLink final : public Link {
 public:
  void send(std::string_view bytes) override { bytes_ += bytes; }
  std::string_view receive() override {
    return std::exchange(is_read_, true) ? std::string_view() : bytes_;
  }
  std::optional<std::string> end() const override {
    return is_read_ ? std::optional("closed") : std::nullopt;
  }

 private:
  std::string bytes_;
  bool is_read_ = false;
};

// A process that reports what the test has set, and notes what it is asked to do.
struct FakeHost final : Host {
  Identity identity() const override { return {4242, "/usr/bin/mayfly-server", "Linux"}; }
  Usage usage() const override { return reported_usage; }
  size_t heap_bytes() const override { return reported_heap_bytes; }
  void trim_heap() override { ++heap_trims; }
  void apply_settings(const Settings& previous) override { on_apply_settings(previous); }
  Disk& disk() override { return files; }
  std::unique_ptr<Job> start_thread(std::function<void()> work) override {
    return std::make_unique<FakeJob>(work, holds_threads);
  }
  std::unique_ptr<Job> start_child(const std::function<void()>& work) override {
    return std::make_unique<FakeJob>(work, holds_children);
  }
  StreamingChild start_streaming_child(const StreamingChild::Work& work) override {
    auto output = std::make_unique<RecordedLink>();
    auto job = start_child([&] { work([&](std::string_view bytes) { output->send(bytes); }); });
    return {std::move(job), std::move(output)};
  }
  std::unique_ptr<Link> connect(const std::string& /*host*/, const std::string& port) override {
    return on_connect(port);
  }
  std::unique_ptr<Conversation> converse(const std::string& /*host*/, const std::string& /*port*/,
                                         std::chrono::milliseconds /*patience*/) override {
    throw std::system_error(std::make_error_code(std::errc::network_unreachable));
  }
  void serve_others() override { on_serve_others(); }
  void request_shutdown() override { shutdown_requested = true; }

  Usage reported_usage{.resident_bytes = 8 << 20, .system_memory_bytes = 1 << 30};
  size_t reported_heap_bytes = 1 << 20;
  std::function<void(const Settings& previous)> on_apply_settings = [](const Settings&) {};
  std::function<void()> on_serve_others = [] {};
  std::function<std::unique_ptr<Link>(const std::string& port)> on_connect =
      [](const std::string&) { return std::make_unique<RecordedLink>(); };

  FakeDisk files;
  bool holds_threads = false;
  bool holds_children = false;

  int heap_trims = 0;
  bool shutdown_requested = false;
};

}  // namespace mayfly::test
