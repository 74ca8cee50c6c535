#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace mayfly {

// What happened to a key, under the name that Redis's keyspace notifications give it.
using Event = std::string_view;

// Hears of every change to the data. It is called from under the command or slice that makes the
// change, so it may only take notes: it must not touch the keyspace.
class ChangeListener {
 public:
  virtual ~ChangeListener() = default;

  virtual void on_change(size_t /*database*/, std::string_view /*key*/, Event /*event*/) {}

  // A key was freed because its deadline had passed.
  virtual void on_expiry(size_t /*database*/, std::string_view /*key*/) {}

  // Members of a collection were freed for the same reason. If none is left, so is the key.
  virtual void on_member_expiry(size_t /*database*/, std::string_view /*key*/,
                                std::span<const std::string> /*members*/) {}

  // All of a database's keys were flushed, or swapped for others.
  virtual void on_replacement(size_t /*database*/) {}
};

}  // namespace mayfly
