// The effects stream: every change to the data, as commands that make the same change wherever and
// whenever they are replayed. So deadlines are absolute, conditions and randomness are already
// decided, and each expiry is a DEL or an HDEL. Nothing is encoded while nobody consumes the
// stream.
#pragma once

#include <optional>
#include <string_view>

#include "protocol/reply_writer.hpp"
#include "protocol/request_parser.hpp"
#include "storage/gate.hpp"

namespace mayfly {

class Effects final : private ChangeListener {
 public:
  explicit Effects(Gate& gate) : gate_(gate) {}

  // The stream starts empty, and with a SELECT.
  void enable();
  bool is_enabled() const { return enabled_; }

  // These need is_enabled(). begin() is followed by add() of exactly `argument_count` words.
  void begin(size_t database, size_t argument_count);
  void add(std::string_view argument) { stream_.bulk(argument); }
  void add(int64_t argument) { add(IntegerText(argument)); }
  void add(Deadline argument) { add(argument.unix_milliseconds()); }
  void add(Arguments arguments) {
    for (const std::string_view argument : arguments) add(argument);
  }

  // What is recorded between these two is replayed all or not at all.
  void begin_transaction() { transaction_ = Transaction::Empty; }
  void end_transaction();

  // What has been recorded and not yet consumed, in RESP.
  OutputBuffer& pending() { return stream_.buffer(); }

 private:
  enum class Transaction { None, Empty, Open };

  void on_expiry(size_t database, std::string_view key) override;
  void on_member_expiry(size_t database, std::string_view key,
                        std::span<const std::string> members) override;

  Gate& gate_;
  bool enabled_ = false;
  Transaction transaction_ = Transaction::None;
  std::optional<size_t> selected_;
  ReplyWriter stream_;
};

}  // namespace mayfly
