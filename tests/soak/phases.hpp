#pragma once

#include <array>
#include <chrono>
#include <string_view>

#include "soak/random.hpp"

namespace mayfly::soak {

// What is written for a while. Survivors of each phase pin memory that the next has no use for.
struct Phase {
  std::string_view name;
  Range item_bytes;   // Of a string, or of each element of a collection.
  Range items{1, 1};  // More than one makes a hash, set, sorted set, list or stream.
  Range ttl_ms;

  bool writes_strings() const { return items.high == 1; }
};

inline constexpr std::chrono::seconds kPhaseLength{40};

inline constexpr std::array kPhases{
    Phase{.name = "strings of 8 to 300 B", .item_bytes{8, 300}, .ttl_ms{60'000, 200'000}},
    Phase{.name = "strings of 100 to 600 KB", .item_bytes{1e5, 6e5}, .ttl_ms{10'000, 120'000}},
    Phase{.name = "collections of 2 to 60",
          .item_bytes{8, 200},
          .items{2, 60},
          .ttl_ms{20'000, 180'000}},
    Phase{.name = "strings of 1 to 100 KB", .item_bytes{1e3, 1e5}, .ttl_ms{2'000, 240'000}},
    Phase{.name = "collections of 200 to 5,000",
          .item_bytes{16, 1'000},
          .items{200, 5'000},
          .ttl_ms{20'000, 120'000}},
    Phase{.name = "strings of 300 B to 3 KB", .item_bytes{300, 3'000}, .ttl_ms{60'000, 62'000}},
    Phase{.name = "strings of 8 B to 600 KB", .item_bytes{8, 6e5}, .ttl_ms{100, 400'000}},
};

}  // namespace mayfly::soak
