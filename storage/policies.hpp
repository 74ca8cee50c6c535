// How rules for keys hook into the gate. Like listeners, they are called from under a command or a
// slice, and may only take notes. Unlike listeners, they see the key, and go on to change data.
#pragma once

#include <string_view>

#include "expire/deadline.hpp"

namespace mayfly {

class Key;

class LifetimePolicy {
 public:
  // A write has made the whole value anew, or changed something about it.
  enum class Write { Whole, Part };

  virtual ~LifetimePolicy() = default;

  // The deadline that such a write has to leave in place of `wanted`.
  virtual Deadline lawful_deadline(std::string_view name, Deadline wanted, Write write) = 0;
  virtual bool allows_lasting(std::string_view name) const = 0;

  virtual void on_write(size_t database, const Key& key, Write write) = 0;
  virtual void on_use(size_t database, const Key& key) = 0;
};

class ExpiryPolicy {
 public:
  virtual ~ExpiryPolicy() = default;

  // The key is about to be freed. Returns how many bytes of it were noted.
  virtual size_t on_expiry(size_t database, Key& key) = 0;

  // No more than spared_count() names in a database are never to be evicted.
  virtual bool spares(std::string_view name) const = 0;
  virtual size_t spared_count() const = 0;
  virtual void on_eviction(const Key& key) = 0;
};

}  // namespace mayfly
