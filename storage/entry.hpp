// A key, its value and its deadline in one block, so that a look-up costs one cache miss after the
// bucket's. Fields are unaligned, and those in brackets are present only if a flag says so:
//
//   narrow   flags:1  key size:1  value size:1  [deadline:5]  [stamp:3]  key  value
//   wide     flags:1  key size:4  value size:4   deadline:8   [stamp:3]  key  value
//
// A narrow deadline counts milliseconds from 2025, which lasts until 2059. Anything that does not
// fit makes the entry wide. The value of a boxed entry is a pointer to a Box that the entry owns.
#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "expire/deadline.hpp"
#include "protocol/bytes.hpp"
#include "storage/box.hpp"
#include "storage/value_type.hpp"

namespace mayfly {

static_assert(std::endian::native == std::endian::little);

// Everything about an entry but its key and the bytes of its value.
struct Shape {
  size_t value_size = 0;
  Deadline deadline;
  ValueType type = ValueType::String;
  bool boxed = false;
  bool stamped = false;
  bool timed_members = false;  // Its members may have deadlines of their own.

  static Shape of_box(ValueType type, Deadline deadline) {
    return {sizeof(void*), deadline, type, true};
  }
};

// Entries exist only as blocks that a Table made, and are handled by reference.
class Entry {
 public:
  static constexpr uint32_t kStampMask = (1U << 24) - 1;

  // The flags that determine where an entry's fields lie.
  class Layout {
   public:
    Layout(size_t key_size, const Shape& shape) : flags_(shape.stamped ? kStamped : 0) {
      const bool far = shape.deadline.is_set() && shape.deadline.bits() - kEpoch > kNarrowSpan;
      if ((key_size | shape.value_size) > UINT8_MAX || far) {
        flags_ |= kWide;
      } else if (shape.deadline.is_set()) {
        flags_ |= kNarrowDeadline;
      }
    }

    size_t header_bytes() const {
      constexpr uint64_t kBytesByLayout = 0x000b'1406'0008'1103;
      return kBytesByLayout >> (8 * flags_) & 0xff;
    }

    bool operator==(const Layout&) const = default;

   private:
    friend class Entry;
    explicit Layout(uint8_t flags) : flags_(flags & (kWide | kNarrowDeadline | kStamped)) {}

    uint8_t flags_;
  };

  Entry() = delete;
  Entry(const Entry&) = delete;
  Entry& operator=(const Entry&) = delete;

  std::string_view key() const { return {bytes() + layout().header_bytes(), key_size()}; }
  std::string_view value() const { return {key().data() + key_size(), value_size()}; }
  char* value_data() { return bytes() + layout().header_bytes() + key_size(); }

  ValueType type() const { return static_cast<ValueType>(flags_ >> kTypeShift & 7); }
  bool is_boxed() const { return (flags_ & kBoxed) != 0; }
  bool has_timed_members() const { return (flags_ & kTimedMembers) != 0; }

  Deadline deadline() const {
    if ((flags_ & kNarrowDeadline) != 0) {
      return Deadline::from_bits(kEpoch + (load<uint64_t>(bytes()) >> 24));
    }
    return is_wide() ? Deadline::from_bits(load<uint64_t>(bytes() + 9)) : Deadline::never();
  }

  // 24 bits that the owner of a stamped entry may use as it likes.
  uint32_t stamp() const { return load<uint32_t>(key().data() - 4) >> 8; }
  void set_stamp(uint32_t stamp) { std::memcpy(bytes() + layout().header_bytes() - 3, &stamp, 3); }

  // These need is_boxed().
  Box& box() const { return *static_cast<Box*>(load<void*>(value().data())); }
  void put_box(std::unique_ptr<Box> box) { store<void*>(value_data(), box.release()); }
  std::unique_ptr<Box> take_box() {
    std::unique_ptr<Box> taken(static_cast<Box*>(load<void*>(value_data())));
    put_box(nullptr);
    return taken;
  }

  Layout layout() const { return Layout(flags_); }
  Shape shape() const {
    return {value_size(),       deadline(), type(), is_boxed(), (flags_ & kStamped) != 0,
            has_timed_members()};
  }
  size_t size_bytes() const { return layout().header_bytes() + key_size() + value_size(); }

  // Writes the header, all but the stamp. `layout` is the one for this key size and shape.
  void format(Layout layout, size_t key_size, const Shape& shape) {
    flags_ = static_cast<uint8_t>(layout.flags_ | (shape.boxed ? kBoxed : 0) |
                                  (shape.timed_members ? kTimedMembers : 0) |
                                  static_cast<uint8_t>(shape.type) << kTypeShift);
    if (is_wide()) {
      store(bytes() + 1, static_cast<uint32_t>(key_size));
      store(bytes() + 5, static_cast<uint32_t>(shape.value_size));
      store(bytes() + 9, shape.deadline.bits());
    } else if (shape.deadline.is_set()) {
      store(bytes(), flags_ | key_size << 8 | shape.value_size << 16 |
                         (shape.deadline.bits() - kEpoch) << 24);
    } else {
      store(bytes() + 1, static_cast<uint16_t>(key_size | shape.value_size << 8));
    }
  }

 private:
  static constexpr uint8_t kWide = 1;
  static constexpr uint8_t kNarrowDeadline = 2;
  static constexpr uint8_t kStamped = 4;
  static constexpr uint8_t kBoxed = 8;
  static constexpr unsigned kTypeShift = 4;
  static constexpr uint8_t kTimedMembers = 128;

  static constexpr uint64_t kEpoch = 1'735'689'600'000;
  static constexpr uint64_t kNarrowSpan = (uint64_t{1} << 40) - 1;

  const char* bytes() const { return reinterpret_cast<const char*>(this); }
  char* bytes() { return reinterpret_cast<char*>(this); }

  bool is_wide() const { return (flags_ & kWide) != 0; }
  size_t key_size() const {
    return is_wide() ? load<uint32_t>(bytes() + 1) : load<uint8_t>(bytes() + 1);
  }
  size_t value_size() const {
    return is_wide() ? load<uint32_t>(bytes() + 5) : load<uint8_t>(bytes() + 2);
  }

  uint8_t flags_;
};

}  // namespace mayfly
