#include "server/persistence/data_file.hpp"

#include <fmt/format.h>

#include "protocol/digest.hpp"
#include "protocol/words.hpp"

namespace mayfly {
namespace {

constexpr size_t kPieceBytes = size_t{256} * 1024;
constexpr size_t kFingerprintedBytes = 4096;

}  // namespace

DataFile::DataFile(Disk& disk, std::string path, Snapshots::Loading* loading)
    : path_(std::move(path)),
      file_(disk.open(path_)),
      size_(file_->size()),
      input_(
          [this, loading] {
            const std::string_view piece = read_piece(input_.offset(), kPieceBytes);
            if (loading != nullptr) loading->advance(piece.size());
            return piece;
          },
          size_) {}

std::string_view DataFile::read_piece(uint64_t offset, size_t limit) {
  piece_.resize(std::min(limit, size_ - offset));
  size_t filled = 0;
  for (size_t count = 1; count > 0 && filled < piece_.size(); filled += count) {
    count = file_->read(offset + filled, std::span(piece_).subspan(filled));
  }
  return {piece_.data(), filled};
}

std::string DataFile::fingerprint() {
  uint64_t checksum = 0;
  for (const uint64_t offset : {uint64_t{0}, size_ - std::min(size_, kFingerprintedBytes)}) {
    checksum = digest_of(std::to_string(checksum).append(read_piece(offset, kFingerprintedBytes)));
  }
  return fmt::format("{}-{:016x}", size_, checksum);
}

rdb::Notes DataFile::read_notes() {
  try {
    return rdb::SnapshotReader(input_).notes();
  } catch (const DataError& error) {
    fail_at(input_.offset(), error.what());
  }
}

void DataFile::load_snapshot(const Snapshots& snapshots) {
  try {
    rdb::SnapshotReader reader(input_);
    snapshots.load(reader);
  } catch (const DataError& error) {
    fail_at(input_.offset(), error.what());
  }
}

void DataFile::fail_at(uint64_t offset, std::string_view cause) const {
  throw DataError(fmt::format("cannot load {}, at offset {}: {}", quote(path_), offset, cause));
}

}  // namespace mayfly
