#include "server/replication/snapshot_receiver.hpp"

#include "protocol/numbers.hpp"
#include "protocol/words.hpp"
#include "storage/snapshot/format.hpp"

namespace mayfly {
namespace {

constexpr std::string_view kMarkPrefix = "$EOF:";
constexpr size_t kMarkBytes = 40;

}  // namespace

SnapshotReceiver::SnapshotReceiver(std::string_view header) {
  if (header.starts_with(kMarkPrefix) && header.size() == kMarkPrefix.size() + kMarkBytes) {
    mark_ = header.substr(kMarkPrefix.size());
  } else if (const auto size = parse_integer(header.substr(1));
             header.starts_with('$') && size > 0) {
    declared_size_ = *size;
  } else {
    throw DataError("it sent " + quote(header) + " instead of a snapshot");
  }
}

// Nothing follows a mark until the replica has answered.
size_t SnapshotReceiver::take(std::string_view bytes) {
  if (declared_size_) bytes = bytes.substr(0, *declared_size_ - received_);
  bytes_.append(bytes);
  received_ += bytes.size();
  tail_ += bytes.substr(bytes.size() - std::min(bytes.size(), kMarkBytes));
  tail_.erase(0, tail_.size() - std::min(tail_.size(), kMarkBytes));
  return bytes.size();
}

bool SnapshotReceiver::is_whole() const {
  return declared_size_ ? received_ == *declared_size_ : tail_ == mark_;
}

std::string_view SnapshotReceiver::next_piece() {
  bytes_.consume(piece_.size());
  piece_ = {};
  bytes_.peek({&piece_, 1});
  return piece_;
}

}  // namespace mayfly
