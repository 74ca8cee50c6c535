// Redis's compact containers, which a snapshot holds as strings.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "protocol/numbers.hpp"
#include "storage/snapshot/decoder.hpp"

namespace mayfly::rdb {

enum class BlobForm { Listpack, Ziplist, Intset, Zipmap };

// Gives the items of any of them in turn, with numbers as text. Throws DataError.
class BlobReader {
 public:
  BlobReader(BlobForm form, std::string_view blob);

  // Also checks how it ends.
  bool done();

  // The view lasts through the next two calls.
  std::string_view next();
  int64_t next_integer();

 private:
  std::string_view listpack_item();
  std::string_view listpack_content();
  std::string_view ziplist_item();
  std::string_view zipmap_item();
  std::string_view as_text(int64_t number);

  BlobForm form_;
  Decoder input_;
  size_t width_ = 0;  // Of an intset's numbers.
  size_t count_ = 0;
  std::array<std::array<char, IntegerText::kMaxSize>, 3> numbers_;
};

// A stream has no other form than listpacks, so those are the only ones that Mayfly writes.
class ListpackWriter {
 public:
  void add(std::string_view item);
  void add(int64_t number);

  std::string finish() const;

 private:
  void close_item(size_t start);

  std::string items_;
  size_t count_ = 0;
};

}  // namespace mayfly::rdb
