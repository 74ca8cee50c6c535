#include "server/replication/primary_link.hpp"

#include <utility>

#include <spdlog/spdlog.h>

#include "conf/syntax.hpp"
#include "protocol/words.hpp"

namespace mayfly {
namespace {

using namespace std::chrono_literals;

constexpr size_t kIdBytes = 40;

// Of each turn, for applying the stream.
constexpr Duration kLeastShare = 1ms;

// Once it has field deadlines, Valkey drops a replica that does not claim to know them. Redis
// answers this with an error.
constexpr std::string_view kValkeyVersion = "9.1.0";

[[noreturn]] void fail_on_answer(std::string_view line) {
  throw LinkError("it answered " + quote(excerpt(line, 256)));
}

}  // namespace

PrimaryLink::PrimaryLink(const Parts& parts, bool takes_over)
    : parts_(parts),
      takes_over_(takes_over),
      link_(parts.host.connect(parts.settings.replicaof[0], parts.settings.replicaof[1])),
      heard_at_(parts.clock.steady()) {
  greet();
}

void PrimaryLink::send(std::initializer_list<std::string_view> words) {
  ReplyWriter request;
  request.bulk_array(words);
  request.buffer().drain([this](std::string_view bytes) { link_->send(bytes); });
}

// A primary that is busy sends empty lines.
std::optional<std::string> PrimaryLink::take_line() {
  input_.consume(std::min(input_.unread().find_first_not_of('\n'), input_.unread().size()));
  const size_t end = input_.unread().find("\r\n");
  if (end == std::string_view::npos) {
    if (input_.unread().size() > RequestLimits::kMaxLineBytes) fail_on_answer(input_.unread());
    return std::nullopt;
  }
  std::string line(input_.unread().substr(0, end));
  input_.consume(end + 2);
  if (line.empty()) fail_on_answer(line);
  return line;
}

void PrimaryLink::advance() {
  const SteadyTime now = parts_.clock.steady();
  if (replayer_ && !replayer_->client().is_open()) throw LinkError("a client has killed it");
  if (is_behind_) follow(now);
  if (may_receive()) {
    was_read_awaited_ = parts_.pause.awaits_catching_up();
    receive(now);
  }
  if (const auto end = link_->end(); end && !is_behind_) throw LinkError(*end);
  if (now - heard_at_ > parts_.settings.repl_timeout)
    throw LinkError("it has been silent for repl-timeout");
  if (stage_ == Stage::Following) acknowledge(now);
}

// An operator waits for one more read at most, or a busy primary could put that off for good.
bool PrimaryLink::may_receive() const {
  if (parts_.pause.is_on())
    return std::cmp_less(unapplied_bytes(), parts_.settings.client_query_buffer_limit);
  return !is_behind_ && !(was_read_awaited_ && parts_.pause.awaits_catching_up());
}

void PrimaryLink::receive(SteadyTime now) {
  const std::string_view bytes = link_->receive();
  if (bytes.empty()) return;
  heard_at_ = now;
  input_.append(bytes);
  try {
    while (stage_ == Stage::Greeting ? read_greeting()
           : stage_ == Stage::Asking ? read_answer()
                                     : stage_ == Stage::Syncing && read_snapshot()) {
    }
  } catch (const DataError& error) {
    throw LinkError(
        fmt::format("the full sync has failed, and the old data stays: {}", error.what()));
  }
  if (stage_ == Stage::Following) follow(now);
}

void PrimaryLink::greet() {
  const Settings& settings = parts_.settings;
  const auto ask = [&](bool must_succeed, std::initializer_list<std::string_view> words) {
    send(words);
    awaited_replies_.push_back(must_succeed);
  };
  if (!settings.masterauth.empty()) {
    settings.masteruser.empty() ? ask(true, {"AUTH", settings.masterauth})
                                : ask(true, {"AUTH", settings.masteruser, settings.masterauth});
  }
  const int64_t own_port =
      settings.tls_replication && settings.tls_port != 0 ? settings.tls_port : settings.port;
  ask(false, {"REPLCONF", "listening-port",
              IntegerText(settings.replica_announce_port != 0 ? settings.replica_announce_port
                                                              : own_port)});
  if (!settings.replica_announce_ip.empty())
    ask(false, {"REPLCONF", "ip-address", settings.replica_announce_ip});
  ask(false, {"REPLCONF", "capa", "eof", "capa", "psync2", "capa", "mayfly"});
  ask(false, {"REPLCONF", "version", kValkeyVersion});
}

// PSYNC has to wait for the replies before it, and counts bytes from 1.
bool PrimaryLink::read_greeting() {
  const auto line = take_line();
  if (!line) return false;
  if (!line->starts_with('+') && awaited_replies_.front()) {
    throw LinkError("it has refused masterauth with " +
                    quote(excerpt(line->substr(0, line->find(' ')))));
  }
  awaited_replies_.pop_front();
  if (!awaited_replies_.empty()) return true;

  const Backlog& backlog = parts_.backlog;
  const IntegerText next(static_cast<int64_t>(backlog.offset() + 1));
  if (takes_over_) {
    send({"PSYNC", backlog.id(), next, "FAILOVER"});
  } else {
    backlog.is_active() ? send({"PSYNC", backlog.id(), next}) : send({"PSYNC", "?", "-1"});
  }
  stage_ = Stage::Asking;
  return true;
}

bool PrimaryLink::read_answer() {
  const auto line = take_line();
  if (!line) return false;
  const std::vector<std::string_view> words = split_at_spaces(*line);
  const bool has_id = words.size() > 1 && words[1].size() == kIdBytes;
  if (line->starts_with("+FULLRESYNC") && has_id && words.size() == 3 &&
      parse_integer(words[2]) >= 0) {
    offered_id_ = words[1];
    offered_offset_ = *parse_integer(words[2]);
    stage_ = Stage::Syncing;
    spdlog::info("Receiving a snapshot from the primary");
  } else if (line->starts_with("+CONTINUE") && parts_.backlog.is_active()) {
    if (has_id && words[1] != parts_.backlog.id()) {
      parts_.backlog.branch(std::string(words[1]));
      parts_.replicas.drop_all();  // They learn the new identifier when they come back.
    }
    start_following();
  } else {
    fail_on_answer(*line);
  }
  return true;
}

bool PrimaryLink::read_snapshot() {
  if (!snapshot_) {
    const auto header = take_line();
    if (!header) return false;
    snapshot_.emplace(*header);
  }
  input_.consume(snapshot_->take(input_.unread()));
  if (!snapshot_->is_whole()) return false;
  load_snapshot();
  start_following();
  return true;
}

void PrimaryLink::load_snapshot() {
  Snapshots::Loading loading(parts_.snapshots, snapshot_->size());
  const auto next_piece = [&] {
    if (const SteadyTime now = parts_.clock.steady(); now - acknowledged_at_ >= 1s) {
      acknowledged_at_ = now;
      link_->send("\n");
    }
    const std::string_view piece = snapshot_->next_piece();
    loading.advance(piece.size());
    return piece;
  };
  rdb::Decoder input(next_piece, snapshot_->size());
  rdb::SnapshotReader reader(input);
  rdb::Notes notes = reader.notes();
  const int64_t database = parse_integer(notes["repl-stream-db"]).value_or(0);
  if (database >= parts_.settings.databases) throw DataError("`databases` is too low");
  parts_.snapshots.load(reader);

  parts_.stream_database = std::max<int64_t>(database, 0);
  parts_.replicas.drop_all();
  parts_.backlog.start(offered_id_, offered_offset_);
  parts_.log.start_over();
  snapshot_.reset();
}

void PrimaryLink::start_following() {
  const std::vector<std::string>& address = parts_.settings.replicaof;
  replayer_.emplace(parts_.dispatcher, Peer{fmt::format("{}:{}", address[0], address[1])});
  replayer_->client().database = parts_.stream_database;
  stage_ = Stage::Following;
  applied_at_ = heard_at_ = parts_.clock.steady();
  is_acknowledgement_due_ = true;
  spdlog::info("Following the primary from offset {}", parts_.backlog.offset());
}

// It takes as long as the clients have taken since it yielded, so that they cannot starve it.
void PrimaryLink::follow(SteadyTime now) {
  if (is_behind_) applied_at_ = heard_at_ = now;
  if (parts_.pause.is_on()) {
    is_behind_ = true;
  } else {
    apply(std::max(kLeastShare, is_behind_ ? now - yielded_at_ : Duration()));
    is_behind_ = replayer_->has_yielded();
  }
  if (is_behind_) yielded_at_ = parts_.clock.steady();
}

// After a failure, part of a transaction may have been applied, and only a full sync can mend that.
void PrimaryLink::apply(Duration share) {
  size_t applied = 0;
  try {
    applied = replayer_->apply(input_.unread(), share);
  } catch (const ReplayError& error) {
    parts_.replicas.drop_all();
    parts_.backlog.disown();
    throw LinkError(
        fmt::format("its stream cannot be applied, so a full sync will follow: {}", error.what()));
  }
  if (applied == 0) return;
  parts_.backlog.append(input_.unread().substr(0, applied));
  input_.consume(applied);
  parts_.stream_database = replayer_->client().database;
  applied_at_ = heard_at_;
}

void PrimaryLink::acknowledge(SteadyTime now) {
  constexpr size_t kMaxUnsynced = 1024;
  const uint64_t offset = parts_.backlog.offset();
  if (parts_.settings.appendonly && logged_offset_ != offset) {
    if (unsynced_.size() == kMaxUnsynced) unsynced_.pop_back();
    if (unsynced_.empty() || unsynced_.back().offset != offset) {
      unsynced_.push_back({offset, parts_.effects.position()});
    }
  }
  for (; !unsynced_.empty() && parts_.log.has_synced(unsynced_.front().position);
       unsynced_.pop_front()) {
    logged_offset_ = unsynced_.front().offset;
    is_acknowledgement_due_ = true;
  }
  // Redis holds the stream back until an acknowledgement comes after its child has ended.
  const bool awaits_stream = offset == offered_offset_ && now - *applied_at_ < 1s;
  const Duration period = awaits_stream ? 20ms : 1000ms;
  if (!std::exchange(is_acknowledgement_due_, false) && now - acknowledged_at_ < period) return;
  acknowledged_at_ = now;
  send({"REPLCONF", "ACK", IntegerText(static_cast<int64_t>(offset)), "FACK",
        IntegerText(logged_offset_ ? static_cast<int64_t>(*logged_offset_) : -1)});
}

}  // namespace mayfly
