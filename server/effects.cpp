#include "server/effects.hpp"

#include <utility>

#include "server/member_words.hpp"

namespace mayfly {

void Effects::set_consuming(EffectsConsumer& consumer, bool consumes) {
  distribute();
  std::erase(consumers_, &consumer);
  if (consumes) consumers_.push_back(&consumer);
  gate_.set_listening(*this, is_enabled());
}

void Effects::distribute() {
  stream_.buffer().drain([this](std::string_view piece) {
    for (EffectsConsumer* consumer : consumers_) consumer->consume(piece);
    distributed_ += piece.size();
  });
}

void Effects::cut() {
  distribute();
  selected_.reset();
}

size_t Effects::backlog_bytes() const {
  size_t bytes = stream_.buffer().capacity();
  for (const EffectsConsumer* consumer : consumers_) bytes += consumer->backlog_bytes();
  return bytes;
}

void Effects::begin(size_t database, size_t argument_count) {
  if (transaction_ == Transaction::Empty) {
    transaction_ = Transaction::Open;
    transaction_start_ = position();
    stream_.array(1);
    add("MULTI");
  }
  if (selected_ != database) {
    selected_ = database;
    stream_.array(2);
    add("SELECT");
    add(static_cast<int64_t>(database));
  }
  stream_.array(argument_count);
}

void Effects::end_transaction() {
  if (--transaction_depth_ > 0) return;
  if (std::exchange(transaction_, Transaction::None) != Transaction::Open) return;
  stream_.array(1);
  add("EXEC");
}

void Effects::on_expiry(size_t database, std::string_view key) {
  record(database, "DEL", key);
}

void Effects::on_member_expiry(size_t database, std::string_view key, ValueType type,
                               std::span<const std::string> members) {
  begin(database, 2 + members.size());
  add(member_words(type).delete_command);
  add(key);
  for (const std::string& member : members) add(member);
}

}  // namespace mayfly
