#include "storage/snapshot/blobs.hpp"

#include <bit>

namespace mayfly::rdb {
namespace {

constexpr std::string_view kEnd = "\xff";
constexpr uint8_t kLongLength = 0xfe;  // In ziplists and zipmaps: four more bytes have it.

// The first byte of a listpack's item. Below kString6 it is a number itself.
constexpr uint8_t kString6 = 0x80;
constexpr uint8_t kInteger13 = 0xc0;
constexpr uint8_t kString12 = 0xe0;
constexpr uint8_t kString32 = 0xf0;
constexpr uint8_t kInteger64 = 0xf4;
constexpr size_t kListpackHeaderBytes = 6;

[[noreturn]] void fail_malformed() {
  throw DataError("a packed collection is malformed");
}

// A listpack's item ends with its own size, in groups of seven bits.
size_t groups_in(uint64_t size) {
  return (std::bit_width(size) + 6) / 7;
}

template <class Number>
void append_number(std::string& bytes, Number number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

}  // namespace

// The counts in the headers saturate, so an end mark is what ends all but an intset.
BlobReader::BlobReader(BlobForm form, std::string_view blob) : form_(form), input_(blob) {
  if (form == BlobForm::Zipmap) {
    input_.byte();
  } else if (form == BlobForm::Intset) {
    width_ = input_.little_endian<uint32_t>();
    const uint64_t count = input_.little_endian<uint32_t>();
    const bool is_valid_width = width_ == 2 || width_ == 4 || width_ == 8;
    if (!is_valid_width || input_.offset() + count * width_ != blob.size()) fail_malformed();
  } else {
    if (input_.little_endian<uint32_t>() != blob.size()) fail_malformed();
    if (form == BlobForm::Ziplist) input_.little_endian<uint32_t>();
    input_.little_endian<uint16_t>();
  }
}

bool BlobReader::done() {
  if (form_ == BlobForm::Intset) return input_.done();
  const std::string_view rest = input_.peek();
  if (rest.empty() || (rest.starts_with(kEnd) && rest != kEnd)) fail_malformed();
  return rest == kEnd;
}

std::string_view BlobReader::next() {
  if (done()) fail_malformed();
  ++count_;
  switch (form_) {
    case BlobForm::Listpack: return listpack_item();
    case BlobForm::Ziplist: return ziplist_item();
    case BlobForm::Zipmap: return zipmap_item();
    case BlobForm::Intset: break;
  }
  return as_text(input_.signed_integer(width_));
}

int64_t BlobReader::next_integer() {
  auto number = parse_integer(next());
  if (!number) fail_malformed();
  return *number;
}

std::string_view BlobReader::as_text(int64_t number) {
  char* const room = numbers_[count_ % numbers_.size()].data();
  return {room, write_integer(room, number)};
}

// Where a size just fills its groups, older servers put an empty one in front.
std::string_view BlobReader::listpack_item() {
  const uint64_t start = input_.offset();
  const std::string_view item = listpack_content();
  const size_t groups = groups_in(input_.offset() - start);
  if (input_.bytes(groups).front() == 0) input_.byte();
  return item;
}

std::string_view BlobReader::listpack_content() {
  const uint8_t first = input_.byte();
  if (first < kString6) return as_text(first);
  if (first < kInteger13) return input_.bytes(first - kString6);
  if (first < kString12) {
    const int bits = (first - kInteger13) << 8 | input_.byte();
    return as_text(bits < 1 << 12 ? bits : bits - (1 << 13));
  }
  if (first < kString32) return input_.bytes((first - kString12) << 8 | input_.byte());
  if (first == kString32) return input_.bytes(input_.little_endian<uint32_t>());
  if (first > kInteger64) fail_malformed();
  return as_text(input_.signed_integer(first == kInteger64 ? 8 : first - kString32 + 1));
}

std::string_view BlobReader::ziplist_item() {
  if (input_.byte() == kLongLength) input_.little_endian<uint32_t>();  // Of the item before.
  const uint8_t first = input_.byte();
  if (first <= kLength32) return input_.bytes(input_.length_after(first));
  switch (first) {
    case 0xfe: return as_text(input_.signed_integer(1));
    case 0xc0: return as_text(input_.signed_integer(2));
    case 0xf0: return as_text(input_.signed_integer(3));
    case 0xd0: return as_text(input_.signed_integer(4));
    case 0xe0: return as_text(input_.signed_integer(8));
    default:
      if (first < 0xf1 || first > 0xfd) fail_malformed();
      return as_text(first - 0xf1);
  }
}

// Names and values take turns, and a value may have unused bytes after it.
std::string_view BlobReader::zipmap_item() {
  const uint8_t first = input_.byte();
  const size_t size = first == kLongLength ? input_.little_endian<uint32_t>() : first;
  const size_t unused = count_ % 2 == 0 ? input_.byte() : 0;
  return input_.bytes(size + unused).substr(0, size);
}

void ListpackWriter::add(std::string_view item) {
  const size_t start = items_.size();
  if (item.size() < kInteger13 - kString6) {
    items_ += static_cast<char>(kString6 + item.size());
  } else {
    items_ += static_cast<char>(kString32);
    append_number(items_, static_cast<uint32_t>(item.size()));
  }
  items_ += item;
  close_item(start);
}

void ListpackWriter::add(int64_t number) {
  const size_t start = items_.size();
  if (number >= 0 && number < kString6) {
    items_ += static_cast<char>(number);
  } else if (number == static_cast<int16_t>(number)) {
    items_ += static_cast<char>(kString32 + 1);
    append_number(items_, static_cast<int16_t>(number));
  } else {
    items_ += static_cast<char>(kInteger64);
    append_number(items_, number);
  }
  close_item(start);
}

void ListpackWriter::close_item(size_t start) {
  constexpr uint8_t kMoreBefore = 0x80;
  const size_t size = items_.size() - start;
  const size_t groups = groups_in(size);
  for (size_t group = groups; group-- > 0;) {
    const size_t bits = size >> (7 * group) & (kMoreBefore - 1);
    items_ += static_cast<char>(group + 1 == groups ? bits : bits | kMoreBefore);
  }
  ++count_;
}

std::string ListpackWriter::finish() const {
  std::string blob;
  append_number(blob, static_cast<uint32_t>(kListpackHeaderBytes + items_.size() + kEnd.size()));
  append_number(blob, static_cast<uint16_t>(std::min<size_t>(count_, UINT16_MAX)));
  return blob.append(items_).append(kEnd);
}

}  // namespace mayfly::rdb
