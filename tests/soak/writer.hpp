// Writes keys, and keeps its own account of the live ones, which never asks the server.
//
// The data's need is the bytes of its names, values, fields, members, scores and stream IDs, plus
// the overheads that docs/benchmarks.md gives for a key and for a member of a large hash, set or
// sorted set. Nothing is allowed for other structure, room to grow, clients or the program itself.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "soak/phases.hpp"
#include "soak/random.hpp"
#include "support/resp_client.hpp"

namespace mayfly::soak {

class Writer {
 public:
  // Keys live `scale` times as long as their phase says.
  Writer(test::RespClient client, Random& random, int scale)
      : client_(std::move(client)), random_(random), scale_(scale) {}

  // Adds keys that need about `bytes`, and deletes or extends a few older ones. Throws if the
  // server has lost one that should be alive, which would make the need seem larger than it is.
  void write(const Phase& phase, std::size_t bytes);

  // Of the keys that are alive now.
  std::size_t need_bytes();

 private:
  using Time = std::chrono::sys_time<std::chrono::milliseconds>;
  enum class Kind : std::uint8_t { String, Hash, Set, SortedSet, List, Stream };

  struct Key {
    std::uint64_t number;
    Time deadline;
    std::uint32_t need_bytes;
    Kind kind;
  };

  static Time now();
  static std::string name_of(const Key& key);

  std::size_t add_key(const Phase& phase);
  std::size_t add_items(const Key& key, std::size_t count, std::size_t item_bytes);
  void disturb_key();

  test::RespClient client_;
  Random& random_;
  int scale_;
  std::vector<Key> keys_;
  std::uint64_t next_number_ = 0;
  std::int64_t credit_bytes_ = 0;  // Negative when the last key was more than had been asked for.
  std::vector<test::Request> requests_;
};

}  // namespace mayfly::soak
