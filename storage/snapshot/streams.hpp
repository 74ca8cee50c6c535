// A stream in a snapshot: runs of entries as listpacks, its history, and its consumer groups.
#pragma once

#include "storage/snapshot/decoder.hpp"
#include "storage/snapshot/encoder.hpp"
#include "storage/types/stream.hpp"

namespace mayfly::rdb {

// The earliest form that holds all of it.
Tag tag_of(const Stream& stream);

void write_stream(Encoder& output, const Stream& stream);

// Fills a new stream. Throws DataError.
void read_stream(Decoder& input, Tag tag, Stream& stream);

// The flags of an entry in a run.
inline constexpr int64_t kEntryIsDeleted = 1;
inline constexpr int64_t kEntryHasRunFields = 2;

}  // namespace mayfly::rdb
