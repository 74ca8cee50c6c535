#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gtest/gtest.h>
#include <hiredis/hiredis.h>

#include "support/eventually.hpp"
#include "support/server_process.hpp"

namespace mayfly::test {

inline constexpr std::size_t kKibibyte = 1024;
inline constexpr std::size_t kMebibyte = 1024 * kKibibyte;

// AddressSanitizer pads every allocation and holds on to freed ones.
#ifdef MAYFLY_SANITIZE
inline constexpr bool kMemoryIsMeasurable = false;
#else
inline constexpr bool kMemoryIsMeasurable = true;
#endif

// Runs the real binary, and talks to it through hiredis. A server that outlives its test has to
// stop cleanly, which is also how a sanitizer's findings fail the test.
class ServerTest : public testing::Test {
 protected:
  void TearDown() override;

  // Replaces any server that was started before.
  void start(std::vector<std::string> arguments = {});
  ServerProcess& server() { return *server_; }

  // These share one connection, which is opened on first use. ask() renders the reply.
  RespValue call(const Request& request);
  std::string ask(const Request& request) { return render(call(request)); }
  std::int64_t statistic(std::string_view info_name);

  // Whether the number of connections, with the shared one, comes to be `count`.
  bool connections_reach(std::int64_t count);

  // How much the server's resident memory has grown since it was `before`, or else zero.
  std::size_t growth_since(std::size_t before) const;

 private:
  void stop();

  std::optional<ServerProcess> server_;
  std::unique_ptr<redisContext, decltype(&redisFree)> connection_{nullptr, &redisFree};
};

std::string repeat(std::string_view bytes, std::size_t times);

}  // namespace mayfly::test
