// The effects stream: every change to the data, as commands that make the same change wherever and
// whenever they are replayed. So deadlines are absolute, conditions and randomness are already
// decided, and each expiry or eviction is a deletion. Nothing is encoded while nobody
// consumes the stream.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "protocol/reply_writer.hpp"
#include "protocol/request_parser.hpp"
#include "storage/gate.hpp"

namespace mayfly {

class EffectsConsumer {
 public:
  virtual ~EffectsConsumer() = default;

  // The next bytes of the stream, in RESP. They may end anywhere.
  virtual void consume(std::string_view bytes) = 0;

  // The memory of what it has yet to pass on. Evicting keys would only add to that.
  virtual size_t backlog_bytes() const = 0;
};

class Effects final : private ChangeListener {
 public:
  explicit Effects(Gate& gate) : gate_(gate) {}

  // What has been recorded goes to the consumers as they were.
  void set_consuming(EffectsConsumer& consumer, bool consumes);
  bool is_enabled() const { return !consumers_.empty(); }

  // Hands what has been recorded to the consumers.
  void distribute();

  // The same, and what follows can be replayed without it. Not within a transaction.
  void cut();

  // How many bytes have ever been recorded.
  uint64_t position() const { return distributed_ + stream_.buffer().size(); }
  size_t backlog_bytes() const;

  // These need is_enabled(). begin() is followed by add() of exactly `argument_count` words.
  void begin(size_t database, size_t argument_count);
  void add(std::string_view argument) { stream_.bulk(argument); }
  void add(int64_t argument) { add(IntegerText(argument)); }
  void add(Deadline argument) { add(argument.unix_milliseconds()); }
  void add(Arguments arguments) {
    for (const std::string_view argument : arguments) add(argument);
  }

  // A whole effect, if anybody consumes it. Each part is one word.
  template <class... Words>
  void record(size_t database, const Words&... words) {
    if (!is_enabled()) return;
    begin(database, sizeof...(words));
    (add(words), ...);
  }

  // What is recorded between these two is replayed all or not at all. They nest.
  void begin_transaction() {
    if (transaction_depth_++ == 0) transaction_ = Transaction::Empty;
  }
  void end_transaction();
  bool is_in_transaction() const { return transaction_ != Transaction::None; }
  bool has_unfinished_transaction() const { return transaction_ == Transaction::Open; }
  uint64_t transaction_start() const { return transaction_start_; }  // Of an unfinished one.

  // The stream reaches a server that has only Redis's commands.
  bool has_foreign_reader = false;

 private:
  enum class Transaction { None, Empty, Open };

  void on_expiry(size_t database, std::string_view key) override;
  void on_eviction(size_t database, std::string_view key) override { on_expiry(database, key); }
  void on_member_expiry(size_t database, std::string_view key, ValueType type,
                        std::span<const std::string> members) override;

  Gate& gate_;
  std::vector<EffectsConsumer*> consumers_;
  Transaction transaction_ = Transaction::None;
  unsigned transaction_depth_ = 0;
  uint64_t transaction_start_ = 0;
  std::optional<size_t> selected_;
  ReplyWriter stream_;
  uint64_t distributed_ = 0;
};

}  // namespace mayfly
