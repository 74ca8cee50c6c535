// An estimate of what will expire when.
//
// A table is in the order of a keyed hash, so its first keys are a fair sample. Keys with a
// deadline and keys without one are sampled apart, since the number of each is known, and either
// may be rare.
#pragma once

#include <array>
#include <chrono>

#include "server/access/key_filter.hpp"
#include "storage/database.hpp"

namespace mayfly {

struct Forecast {
  struct Horizon {
    std::string_view name;
    std::chrono::milliseconds reach;
  };

  struct Amount {
    double keys = 0;
    double bytes = 0;
  };

  // It is exact for up to this many keys of each kind.
  static constexpr size_t kSampleSize = 20'000;

  // A key counts under the first that reaches its deadline.
  static constexpr std::array<Horizon, 5> kHorizons{{{"second", std::chrono::seconds(1)},
                                                     {"minute", std::chrono::minutes(1)},
                                                     {"hour", std::chrono::hours(1)},
                                                     {"day", std::chrono::days(1)},
                                                     {"later", std::chrono::milliseconds::max()}}};

  Forecast(Database& database, WallTime now, const KeyFilter& filter);

  std::array<Amount, kHorizons.size()> due;
  Amount lasting;
};

}  // namespace mayfly
