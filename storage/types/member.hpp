#pragma once

#include <string_view>

#include "expire/deadline.hpp"
#include "storage/types/packed.hpp"

namespace mayfly {

struct Member {
  std::string_view name;
  std::string_view value;
  Deadline deadline;
};

// Which items make up a packed member. A sorted set's value is its stored score.
struct Packing {
  static constexpr size_t kDeadlineBytes = 6;

  bool has_value;
  bool has_deadline;

  size_t size_of(const Member& member) const {
    return packed_size(member.name) + (has_value ? packed_size(member.value) : 0) +
           (has_deadline ? 1 : 0) + (member.deadline.is_set() ? kDeadlineBytes : 0);
  }

  char* write(char* out, const Member& member) const {
    out = write_packed(out, member.name);
    if (has_value) out = write_packed(out, member.value);
    if (!has_deadline) return out;
    const uint64_t bits = member.deadline.bits();
    return write_packed(
        out, {reinterpret_cast<const char*>(&bits), member.deadline.is_set() ? kDeadlineBytes : 0});
  }

  size_t header_bytes() const { return has_deadline ? sizeof(uint64_t) : 0; }

  // Passes over a member, and returns its name.
  std::string_view skip(PackedReader& reader) const {
    const std::string_view name = reader.item();
    if (has_value) reader.item();
    if (has_deadline) reader.item();
    return name;
  }

  Member read(PackedReader& reader) const {
    Member member{.name = reader.item()};
    if (has_value) member.value = reader.item();
    if (const std::string_view bytes = has_deadline ? reader.item() : ""; !bytes.empty()) {
      member.deadline = Deadline::from_bits(load<uint32_t>(bytes.data()) |
                                            uint64_t{load<uint16_t>(&bytes[4])} << 32);
    }
    return member;
  }
};

}  // namespace mayfly
