#include "server/rules/value_text.hpp"

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <cmath>

#include "protocol/numbers.hpp"
#include "server/commands/streams/ids.hpp"
#include "storage/types/list.hpp"
#include "storage/types/members.hpp"
#include "storage/types/sorted_set.hpp"
#include "storage/types/stream.hpp"

namespace mayfly {
namespace {

// Writes no more items once it is over its limit, and what it has is then of no use.
class Json {
 public:
  explicit Json(size_t limit) : limit_(limit) {}

  bool fits() const { return fits_ && buffer_.GetSize() <= limit_; }
  std::string_view text() const { return {buffer_.GetString(), buffer_.GetSize()}; }

  // Each item takes two quotes and a comma at least.
  void array(size_t count, const auto& write_items) {
    if (!has_room_for(3 * count)) return;
    writer_.StartArray();
    write_items();
    if (fits()) writer_.EndArray();
  }
  void object(size_t count, const auto& write_pairs) {
    if (!has_room_for(3 * count)) return;
    writer_.StartObject();
    write_pairs();
    if (fits()) writer_.EndObject();
  }

  void string(std::string_view bytes) {
    if (has_room_for(bytes.size()))
      writer_.String(bytes.data(), static_cast<rapidjson::SizeType>(bytes.size()));
  }

  // JSON has no number for infinity.
  void score(double value) {
    const DoubleText text(value);
    const std::string_view digits = text;
    if (std::isinf(value)) return string(digits);
    if (fits()) writer_.RawValue(digits.data(), digits.size(), rapidjson::kNumberType);
  }

 private:
  bool has_room_for(size_t bytes) { return fits_ = fits() && buffer_.GetSize() + bytes <= limit_; }

  size_t limit_;
  bool fits_ = true;
  rapidjson::StringBuffer buffer_;
  rapidjson::Writer<rapidjson::StringBuffer> writer_{buffer_};
};

void write_list(Json& json, const List& list) {
  json.array(list.size(), [&] {
    list.walk(End::Front, 0, list.size(), [&](std::string_view item) {
      json.string(item);
      return json.fits();
    });
  });
}

void write_set(Json& json, const Members& set) {
  json.array(set.size(),
             [&] { set.for_each([&](const Member& member) { json.string(member.name); }); });
}

void write_hash(Json& json, const Members& hash) {
  json.object(hash.size(), [&] {
    hash.for_each([&](const Member& field) {
      json.string(field.name);
      json.string(field.value);
    });
  });
}

void write_sorted_set(Json& json, const SortedSet& set) {
  json.object(set.size(), [&] {
    set.walk({0, set.size()}, false, [&](const Scored& member) {
      json.string(member.name);
      json.score(member.score);
    });
  });
}

void write_entry(Json& json, const StreamEntry& entry) {
  json.string(StreamIdText(entry.id()));
  json.object(entry.field_count(), [&] {
    entry.for_each_field([&](std::string_view name, std::string_view value) {
      json.string(name);
      json.string(value);
    });
  });
}

void write_stream(Json& json, const StreamEntries& entries) {
  json.object(entries.size(), [&] {
    for (auto position = entries.begin(); position != entries.end() && json.fits(); ++position) {
      write_entry(json, entries.at(position));
    }
  });
}

void write_collection(Json& json, Key& key) {
  switch (key.type()) {
    case ValueType::List: return write_list(json, List(key));
    case ValueType::Set: return write_set(json, {key, key.type()});
    case ValueType::Hash: return write_hash(json, {key, key.type()});
    case ValueType::SortedSet: return write_sorted_set(json, SortedSet(key));
    case ValueType::Stream: return write_stream(json, key.box<Stream>().entries());
    case ValueType::String: return;
  }
}

}  // namespace

bool append_value_text(std::string& text, Key& key, size_t limit) {
  if (key.type() == ValueType::String) {
    if (key.string().size() > limit) return false;
    text += key.string();
    return true;
  }
  Json json(limit);
  write_collection(json, key);
  if (json.fits()) text += json.text();
  return json.fits();
}

}  // namespace mayfly
