// What the sweep over every data command sends, and to what data.
//
// Templates are those of request_batch.hpp, with more placeholders:
//
//   {middle}    half the number of items
//   {string}    a value of the shape's size
//   {last-bit}  the offset of such a value's last bit
//   {payload}   what DUMP gives for each key
//   {sink}      the port of a second server
#pragma once

#include <span>
#include <string>
#include <vector>

#include "bench/reply_scanner.hpp"
#include "bench/request_batch.hpp"

namespace mayfly::bench {

// How many keys there are, and how large each value is.
struct Shape {
  std::string_view name;
  uint64_t keys;
  uint64_t items = 8;
  size_t string_bytes = kValueBytes;
  bool is_bound_by_copying = false;
};

// How often a request can be sent before the data has to be made anew.
enum class Reach {
  Item,      // For half of all items, each once.
  Key,       // Once a key: it uses the value up, or goes through all of it.
  Database,  // Once.
};

inline constexpr Misses kMayBeZero{};

struct Trial {
  std::string request;
  Reach reach = Reach::Item;
  Misses misses{.integer = "0"};
};

// Every key starts as a copy of the key "model". The key "other" has half of its items.
struct Subject {
  std::string name;
  std::span<const Shape> shapes;
  std::string add;                  // Adds an item to the key "model".
  std::vector<std::string> finish;  // Sent once, after the items.
  std::vector<Trial> trials;
  Order order = Order::Ascending;  // In which the items are added.
};

std::vector<Subject> subjects();

}  // namespace mayfly::bench
