#pragma once

#include <gtest/gtest.h>

#include "support/server_process.hpp"
#include "support/workload/workload.hpp"

namespace mayfly::test {

// Data of every type and form, as far as a server has them, and a function.
class EveryType {
 public:
  explicit EveryType(bool for_old_redis = false) : for_old_redis_(for_old_redis) {}

  // Each call changes the data further.
  void write_to(RespClient& client);

  testing::AssertionResult agree(const ServerProcess& actual, const ServerProcess& expected) const;

 private:
  bool for_old_redis_;
  Workload workload_{11};
};

}  // namespace mayfly::test
