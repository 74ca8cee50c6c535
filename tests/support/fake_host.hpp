#pragma once

#include <functional>

#include "server/host.hpp"

namespace mayfly::test {

// A process that reports what the test has set, and notes what it is asked to do.
struct FakeHost final : Host {
  Identity identity() const override { return {4242, "/usr/bin/mayfly-server", "Linux"}; }
  Usage usage() const override { return reported_usage; }
  size_t heap_bytes() const override { return reported_heap_bytes; }
  void trim_heap() override { ++heap_trims; }
  void apply_settings(const Settings& previous) override { on_apply_settings(previous); }
  void serve_others() override { on_serve_others(); }
  void request_shutdown() override { shutdown_requested = true; }

  Usage reported_usage{.resident_bytes = 8 << 20, .system_memory_bytes = 1 << 30};
  size_t reported_heap_bytes = 1 << 20;
  std::function<void(const Settings& previous)> on_apply_settings = [](const Settings&) {};
  std::function<void()> on_serve_others = [] {};

  int heap_trims = 0;
  bool shutdown_requested = false;
};

}  // namespace mayfly::test
