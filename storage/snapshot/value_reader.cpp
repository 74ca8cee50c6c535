#include <cmath>

#include <fmt/format.h>

#include "storage/snapshot/streams.hpp"
#include "storage/snapshot/values.hpp"
#include "storage/types/builder.hpp"

namespace mayfly::rdb {
namespace {

// How a node of a list holds its items.
constexpr uint64_t kPlainNode = 1;
constexpr uint64_t kPackedNode = 2;

[[noreturn]] void fail_duplicate() {
  throw DataError("a collection has a member twice");
}

// Zero is none.
Deadline member_deadline(uint64_t milliseconds) {
  if (milliseconds >= Members::kDeadlineLimit) {
    throw DataError("a member expires after the year 10889, which Mayfly cannot hold");
  }
  return milliseconds == 0 ? Deadline::never() : Deadline::from_bits(milliseconds);
}

[[gnu::always_inline]] inline void add(Builder& collection, const Member& member) {
  if (!collection.add(member)) fail_duplicate();
}

void add(Builder& set, std::string_view name, std::optional<double> score) {
  if (!score || std::isnan(*score)) throw DataError("a score is not a number");
  if (!set.add(Scored{name, *score})) fail_duplicate();
}

// Fills a key from a blob, with take(builder, items) for each member.
template <class Take>
void unpack(BlobReader& items, Key& key, ValueType type, Take take) {
  Builder collection(key, type);
  while (!items.done()) take(collection, items);
  collection.finish();
}

void add_members(BlobReader items, Key& key) {
  unpack(items, key, ValueType::Set,
         [](Builder& set, BlobReader& rest) { add(set, {rest.next()}); });
}

void add_fields(BlobReader items, Key& key, bool is_timed = false) {
  unpack(items, key, ValueType::Hash, [&](Builder& hash, BlobReader& rest) {
    Member field{rest.next(), rest.next()};
    if (is_timed) field.deadline = member_deadline(rest.next_integer());
    add(hash, field);
  });
}

void add_scored(BlobReader items, Key& key) {
  unpack(items, key, ValueType::SortedSet, [](Builder& set, BlobReader& rest) {
    const std::string_view name = rest.next();
    add(set, name, parse_double(rest.next()));
  });
}

// The length comes from the input, which must also be long enough for so many distinct names.
size_t believable(uint64_t length, const Decoder& input) {
  return std::min(length, (input.size() - input.offset()) / 4);
}

}  // namespace

void ValueReader::read(Tag tag, Key& key, Deadline deadline) {
  if (tag == Tag::String)
    return key.set_string(input_.borrow_string(value_), deadline, kUnannounced);
  read_collection(tag, key);
  if (key && deadline.is_set()) key.set_deadline(deadline);
}

void ValueReader::read_collection(Tag tag, Key& key) {
  using enum BlobForm;
  switch (tag) {
    case Tag::List:
    case Tag::ListZiplist:
    case Tag::ListOfZiplists:
    case Tag::ListOfListpacks: return read_list(tag, key);

    case Tag::Set:
    case Tag::Hash:
    case Tag::EarlyTimedHash:
    case Tag::TimedHash: return read_members(tag, key);
    case Tag::SetIntset: return add_members(blob(Intset), key);
    case Tag::SetListpack: return add_members(blob(Listpack), key);
    case Tag::HashZipmap: return add_fields(blob(Zipmap), key);
    case Tag::HashZiplist: return add_fields(blob(Ziplist), key);
    case Tag::HashListpack: return add_fields(blob(Listpack), key);
    case Tag::TimedHashListpack: input_.little_endian<int64_t>(); [[fallthrough]];  // The earliest.
    case Tag::EarlyTimedHashListpack: return add_fields(blob(Listpack), key, true);

    case Tag::SortedSetOfText:
    case Tag::SortedSet: return read_scored(tag, key);
    case Tag::SortedSetZiplist: return add_scored(blob(Ziplist), key);
    case Tag::SortedSetListpack: return add_scored(blob(Listpack), key);

    case Tag::TimedSet: read_members(Tag::Set, key); return read_deadlines(key, ValueType::Set);
    case Tag::TimedSortedSet:
      read_scored(Tag::SortedSet, key);
      return read_deadlines(key, ValueType::SortedSet);

    case Tag::Stream1:
    case Tag::Stream2:
    case Tag::Stream3:
    case Tag::Stream4:
    case Tag::Stream5:
      key.set_box(ValueType::Stream, std::make_unique<Stream>(key.arena()));
      return read_stream(input_, tag, key.box<Stream>());

    case Tag::EarlyModuleValue:
    case Tag::ModuleValue:
      throw DataError(fmt::format("it has the type {} of a module, and Mayfly has no modules",
                                  read_module_name(input_)));
    case Tag::Array: throw DataError("it is an array, a type that Mayfly does not have");
    default: throw DataError(fmt::format("{} is not a known type", static_cast<int>(tag)));
  }
}

void ValueReader::read_list(Tag tag, Key& key) {
  Builder list(key, ValueType::List);
  for (uint64_t left = tag == Tag::ListZiplist ? 1 : input_.length(); left > 0; --left) {
    const uint64_t node = tag == Tag::ListOfListpacks ? input_.length()
                          : tag == Tag::List          ? kPlainNode
                                                      : kPackedNode;
    if (node == kPlainNode) {
      list.push(input_.borrow_string(value_));
    } else if (node == kPackedNode) {
      BlobReader items = blob(tag == Tag::ListOfListpacks ? BlobForm::Listpack : BlobForm::Ziplist);
      while (!items.done()) list.push(items.next());
    } else {
      throw DataError("a list has an unknown kind of node");
    }
  }
  list.finish();
}

// Redis puts a field's deadline before it, and Valkey after it.
void ValueReader::read_members(Tag tag, Key& key) {
  const bool is_valkey = tag == Tag::EarlyTimedHash && version_ == kValkeyVersion;
  const bool has_deadline_first = tag >= Tag::EarlyTimedHash && !is_valkey;
  const uint64_t origin = tag == Tag::TimedHash ? input_.little_endian<uint64_t>() - 1 : 0;
  const uint64_t length = input_.length();
  Builder members(key, tag == Tag::Set ? ValueType::Set : ValueType::Hash,
                  believable(length, input_));
  for (uint64_t left = length; left > 0; --left) {
    Member member;
    if (const uint64_t since = has_deadline_first ? input_.length() : 0; since != 0) {
      member.deadline = member_deadline(origin + since);
    }
    member.name = input_.borrow_string(name_);
    if (tag != Tag::Set) member.value = input_.borrow_string(value_);
    if (const int64_t time = is_valkey ? input_.little_endian<int64_t>() : -1; time != -1) {
      member.deadline = member_deadline(std::max<int64_t>(time, 1));
    }
    add(members, member);
  }
  members.finish();
}

void ValueReader::read_scored(Tag tag, Key& key) {
  const uint64_t length = input_.length();
  Builder set(key, ValueType::SortedSet, believable(length, input_));
  for (uint64_t left = length; left > 0; --left) {
    const std::string_view name = input_.borrow_string(name_);
    add(set, name, tag == Tag::SortedSet ? input_.little_endian<double>() : score_as_text());
  }
  set.finish();
}

void ValueReader::read_deadlines(Key& key, ValueType type) {
  if (version_ != kMemberDeadlinesVersion) throw DataError("its type is not one of this format");
  Members members(key, type);
  for (uint64_t left = input_.length(); left > 0; --left) {
    const Members::Slot member = members.find(input_.borrow_string(name_));
    const Deadline deadline = member_deadline(input_.little_endian<uint64_t>());
    if (!member || !deadline.is_set()) throw DataError("the deadline of a member is not valid");
    members.set_deadline(member, deadline);
  }
}

double ValueReader::score_as_text() {
  switch (const uint8_t size = input_.byte()) {
    case 253: return NAN;
    case 254: return HUGE_VAL;
    case 255: return -HUGE_VAL;
    default: return parse_double(input_.bytes(size)).value_or(NAN);
  }
}

// It is nine letters of six bits, before ten bits of version.
std::string read_module_name(Decoder& input) {
  constexpr std::string_view kLetters =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  const uint64_t id = input.length();
  std::string name;
  for (int shift = 58; shift >= 10; shift -= 6) name += kLetters[id >> shift & 63];
  return name;
}

}  // namespace mayfly::rdb
