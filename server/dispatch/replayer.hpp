// Applies a stream of effects, from the log or from a primary.
//
// Deadlines are ignored meanwhile, since a later record may extend one that has passed by now. No
// right or limit applies. Every record once succeeded, so one that fails here is a fault, and is
// never skipped.
#pragma once

#include <stdexcept>

#include "server/dispatch/dispatcher.hpp"
#include "server/dispatch/request_batch.hpp"

namespace mayfly {

class ReplayError : public std::runtime_error {
 public:
  ReplayError(const std::string& message, size_t at, bool is_malformed)
      : std::runtime_error(message), offset(at), is_in_framing(is_malformed) {}

  size_t offset;  // Of the record, in the input.
  bool is_in_framing;
};

class Replayer final : private Transport {
 public:
  Replayer(Dispatcher& dispatcher, const Peer& peer);
  Replayer(const Replayer&) = delete;
  Replayer& operator=(const Replayer&) = delete;
  ~Replayer() override;

  Client& client() const { return client_; }

  // Applies the whole commands and transactions at the front of `input`, and returns their size.
  // The next input starts with the rest. It yields once `share` is used up, and may then leave
  // whole ones too. Throws ReplayError.
  size_t apply(std::string_view input, std::optional<Duration> share = std::nullopt);
  bool has_yielded() const { return parts_.timekeeper.last_reading() > yield_at_; }

  // After apply(), how much of the rest is whole commands of an open transaction. After an error,
  // how much of the input had been applied.
  size_t seen() const { return seen_; }
  size_t applied() const { return applied_; }

 private:
  void wake() override {}
  bool apply_batch(std::string_view rest);
  bool skip_annotation(std::string_view rest);
  void advance(size_t count);

  Dispatcher& dispatcher_;
  const Dispatcher::Parts& parts_;
  Client& client_;
  RequestBatch batch_{parts_.commands, parts_.keyspace.prefetcher(), RequestBatch::Source::Record};
  SteadyTime yield_at_;
  size_t applied_ = 0;  // These two count from the start of the input.
  size_t seen_ = 0;
};

}  // namespace mayfly
