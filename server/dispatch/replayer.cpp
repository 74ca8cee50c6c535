#include "server/dispatch/replayer.hpp"

#include "protocol/words.hpp"

namespace mayfly {
namespace {

// Whoever wrote the records may have had a higher `proto-max-bulk-len`.
constexpr RequestLimits kLimits{.max_bulk_bytes = UINT32_MAX};

}  // namespace

Replayer::Replayer(Dispatcher& dispatcher, const Peer& peer)
    : dispatcher_(dispatcher),
      parts_(dispatcher.parts()),
      client_(parts_.clients.add_primary(peer, *this)) {}

Replayer::~Replayer() {
  batch_.clear();
  parts_.clients.remove(client_);
}

size_t Replayer::apply(std::string_view input, std::optional<Duration> share) {
  const Gate::IgnoringDeadlines ignoring(parts_.keyspace.gate());
  client_.active_at = parts_.timekeeper.read_clock();
  yield_at_ = share ? client_.active_at + *share : SteadyTime::max();
  applied_ = 0;
  while (seen_ < input.size() && !has_yielded()) {
    const std::string_view rest = input.substr(seen_);
    if (!(rest.front() == '*' ? apply_batch(rest) : skip_annotation(rest))) break;
  }
  batch_.clear();
  seen_ -= applied_;
  return applied_;
}

bool Replayer::apply_batch(std::string_view rest) {
  const Table& table = parts_.keyspace.database(client_.database).table();
  const RequestParser::Status status = batch_.parse(rest, kLimits, client_.progress, table);
  if (status == RequestParser::Status::Incomplete) return false;
  if (status != RequestParser::Status::Complete) throw ReplayError(batch_.error(), seen_, true);

  for (const RequestBatch::Request& request : batch_.requests()) {
    if (request.argument_count == 0) throw ReplayError("a command is empty", seen_, true);
    const Arguments arguments = batch_.open(request);
    if (const auto error = dispatcher_.replay(client_, request.command, arguments)) {
      throw ReplayError(fmt::format("{} failed: {}", quote(excerpt(arguments[0])), quote(*error)),
                        seen_, false);
    }
    advance(request.size);
    if (has_yielded()) break;
  }
  return true;
}

// Redis may put the time in its log, and an empty line in its stream to keep the link alive.
bool Replayer::skip_annotation(std::string_view rest) {
  const size_t end = rest.substr(0, RequestLimits::kMaxLineBytes).find('\n');
  const bool is_unfinished = end == std::string_view::npos;
  if ((rest.front() != '#' && end != 0) ||
      (is_unfinished && rest.size() >= RequestLimits::kMaxLineBytes)) {
    throw ReplayError("no command starts here", seen_, true);
  }
  if (!is_unfinished) advance(end + 1);
  return !is_unfinished;
}

void Replayer::advance(size_t count) {
  seen_ += count;
  if (!client_.transaction.is_open()) applied_ = seen_;
}

}  // namespace mayfly
