// What a server should hold and answer, worked out in the most naive way.
//
// A key's name is its type (V for a string, H, S, Z, or X for an expiry stream), the number of its
// database, and a letter. The expiry of a key whose letter is `a` goes into its database's stream.
#pragma once

#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "support/resp_value.hpp"

namespace mayfly::test::simulation {

class BrokenPromise : public std::runtime_error {
 public:
  BrokenPromise(const std::string& promise, const std::string& evidence)
      : std::runtime_error("Broken: " + promise + ". " + evidence) {}
};

using UnixMilliseconds = int64_t;
inline constexpr UnixMilliseconds kNever = INT64_MAX;

struct Timed {
  std::string value;  // A stream's is its entries, one after the other.
  UnixMilliseconds deadline = kNever;

  bool operator==(const Timed&) const = default;
};

struct Item : Timed {
  std::map<std::string, Timed> members;

  bool operator==(const Item&) const = default;
};

// All that is held, dead or alive.
using Dataset = std::map<std::string, Item>;

// Of a key, or of one of its members.
struct Expiry {
  std::string key;
  std::string member;
};

// A request, and the database that it is for.
struct Order {
  char database;
  Request request;
};

// These two throw BrokenPromise. Nothing dies by itself here: each expiry has to be reported, once,
// after its deadline, and before the key is written.
void expire(Dataset& data, const Expiry& expiry, UnixMilliseconds now, bool has_streams);
void apply_write(Dataset& data, const Request& request, UnixMilliseconds now);

// The scalars of the reply to a read, in any order.
std::vector<std::string> answer(const Dataset& data, const Order& read, UnixMilliseconds now);

// Of those that are not before `from`.
UnixMilliseconds earliest_deadline(const Dataset& data, UnixMilliseconds from = 0);

std::string describe(const Dataset& data);

}  // namespace mayfly::test::simulation
