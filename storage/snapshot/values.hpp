// The value of one key. It is read in any of the forms that Redis and Valkey have had, into a
// Builder, and written in the plainest form of its type.
#pragma once

#include <string>

#include "storage/key.hpp"
#include "storage/snapshot/blobs.hpp"
#include "storage/snapshot/decoder.hpp"
#include "storage/snapshot/encoder.hpp"

namespace mayfly::rdb {

// The form in which a key's value is written, and the first version to have that form.
Tag tag_of(Key& key);
Version version_of(Tag tag);

void write_value(Encoder& output, Key& key, Tag tag);

class ValueReader {
 public:
  ValueReader(Decoder& input, Version version) : input_(input), version_(version) {}

  // Fills a missing key, which stays missing if the value is an empty collection. Throws DataError.
  void read(Tag tag, Key& key, Deadline deadline);

 private:
  void read_collection(Tag tag, Key& key);
  void read_list(Tag tag, Key& key);
  void read_members(Tag tag, Key& key);
  void read_scored(Tag tag, Key& key);
  void read_deadlines(Key& key, ValueType type);
  double score_as_text();
  BlobReader blob(BlobForm form) { return {form, input_.borrow_string(value_)}; }

  Decoder& input_;
  Version version_;
  std::string name_;
  std::string value_;
};

// The name that a module has given to its type or its data.
std::string read_module_name(Decoder& input);

}  // namespace mayfly::rdb
