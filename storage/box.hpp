#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

namespace mayfly {

class Table;

// Something that may be too large to free in one go.
class Disposable {
 public:
  virtual ~Disposable() = default;

  // Frees a part, in well under 250 µs, and returns true once destroying the rest is as quick.
  // After the first call the object is good for nothing else.
  virtual bool release_some() { return true; }

  // Whether putting it off would gain nothing.
  virtual bool is_quick_to_free() const { return false; }
};

// A value that is too large or too structured to live inside its entry.
class Box : public Disposable {
 public:
  virtual std::unique_ptr<Box> clone() const = 0;

  // For MEMORY USAGE and OBJECT ENCODING.
  virtual size_t memory_bytes() const = 0;
  virtual std::string_view encoding() const = 0;

  // The table in which a collection finds its members by name, if it has one. For prefetching.
  virtual const Table* member_table() const { return nullptr; }

  // Passes a small, bounded share of the value's blocks to Slabs::relocate(). A walk starts with
  // cursor 0 and is over when 0 comes back. The value may change, or be replaced by another,
  // between two steps, so every cursor must be safe.
  virtual uint64_t compact(uint64_t cursor) = 0;
};

}  // namespace mayfly
