#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "storage/value_type.hpp"

namespace mayfly {

// What happened to a key, under the name that Redis's keyspace notifications give it.
using Event = std::string_view;

// A change that is recorded and may wake blocked clients, but that Redis tells nobody of, such as
// the progress of a stream's consumers.
inline constexpr Event kUnannounced;

// Hears of every change to the data. It is called from under the command or slice that makes the
// change, so it may only take notes: it must not touch the keyspace.
class ChangeListener {
 public:
  virtual ~ChangeListener() = default;

  // Whether someone waits to hear of expiry, which should then not wait for a tick.
  virtual bool awaits_expiry() const { return false; }

  virtual void on_change(size_t /*database*/, std::string_view /*key*/, Event /*event*/) {}

  // Something that is not a change of its own: a key was "new", "overwritten", "type_changed", or
  // looked for in vain ("keymiss").
  virtual void on_remark(size_t /*database*/, std::string_view /*key*/, Event /*event*/) {}

  // A key was freed because its deadline had passed.
  virtual void on_expiry(size_t /*database*/, std::string_view /*key*/) {}

  // A live key is about to be given up for its memory.
  virtual void on_eviction(size_t database, std::string_view key) {
    on_change(database, key, "evicted");
  }

  // Members of a collection were freed because their deadlines had passed. If none is left, so is
  // the key.
  virtual void on_member_expiry(size_t /*database*/, std::string_view /*key*/, ValueType /*type*/,
                                std::span<const std::string> /*members*/) {}

  // All of a database's keys were flushed, or replaced by others.
  virtual void on_replacement(size_t /*database*/) {}

  virtual void on_swap(size_t first_database, size_t second_database) {
    on_replacement(first_database);
    on_replacement(second_database);
  }
};

}  // namespace mayfly
