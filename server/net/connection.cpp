#include "server/net/connection.hpp"

#include <array>
#include <span>
#include <utility>

namespace mayfly {
namespace {

// No more is written to a client in a turn once it has had this much.
constexpr size_t kShareOfTurnBytes = 2 * 1024 * 1024;
constexpr size_t kMaxPiecesPerWrite = 16;

// Input up to this size is probably one request, and waits to be prefetched with those of others.
constexpr size_t kSmallRequestBytes = 256;

}  // namespace

Connection::Connection(const Parts& parts, Socket socket, const Peer& peer, SSL_CTX* tls)
    : parts_(parts),
      socket_(std::move(socket)),
      tls_(tls != nullptr ? std::make_unique<TlsSession>(*tls, TlsSession::Side::Server) : nullptr),
      client_(&parts.clients.add(peer, *this)) {
  Connection::wake();
}

Connection::~Connection() {
  if (client_ != nullptr) close();
}

void Connection::wake() {
  if (!std::exchange(on_agenda_, true)) parts_.agenda.push_back(this);
}

void Connection::serve() {
  has_waiting_input_ = false;
  if (tls_) decrypt();
  outcome_ = parts_.engine.pipeline().serve(*client_);
  served_this_turn_ = true;
  wake();  // Turns may have been taken meanwhile.
  abandon_if_blocked();
}

// A failed session still sends its alert, which tells the client why.
void Connection::decrypt() {
  const bool was_established = tls_->is_established();
  const TlsSession::Status status = tls_->decrypt(client_->input);
  if (status != TlsSession::Status::Open) input_ended_ = true;
  if (status == TlsSession::Status::Failed) return client_->close_after_reply();
  if (was_established || !tls_->is_established()) return;
  for (const std::string& name : tls_->peer_names(parts_.engine.settings.tls_auth_clients_user)) {
    if (parts_.engine.access.vouch_for(*client_, name)) return;
  }
}

bool Connection::has_output() const {
  const bool has_replies = !client_->reply.buffer().empty();
  if (!tls_) return has_replies;
  return tls_->has_unsent_bytes() || (has_replies && (tls_->is_established() || !input_ended_));
}

// Nothing may be taken from a key for a client that is probably not there to receive it.
void Connection::abandon_if_blocked() {
  if (input_ended_ && client_->blocked && !client_->is_delayed) client_->close_after_reply();
}

void Connection::resume() {
  if (client_ == nullptr || served_this_turn_ || is_in_command()) return;
  if (has_waiting_input_ || outcome_ != Pipeline::Outcome::Drained) serve();
}

void Connection::send() {
  if (client_ == nullptr || is_in_command()) return;
  if (client_->reply.buffer().overflowed())
    parts_.clients.enforce_limits(*client_, parts_.clock.steady());
  const bool may_write =
      client_->state() != Client::State::Closed && !parts_.clients.is_held(*client_);
  if (may_write && has_output() && !awaiting_room_) write();
  if (client_->state() == Client::State::Closed) return close();

  // A client that has shut down its side still gets the replies to all that it sent.
  const bool has_no_more = input_ended_ && outcome_ == Pipeline::Outcome::Drained;
  if (has_output() || (client_->is_open() && !has_no_more)) return;
  if (tls_ && !awaiting_room_) {
    tls_->say_goodbye();
    write();
  }
  close();
}

// Returns how many bytes the socket took, or 0 if it has no room for more.
size_t Connection::write_once() {
  OutputBuffer& output = tls_ ? tls_->encrypt(client_->reply.buffer()) : client_->reply.buffer();
  if (output.empty()) return 0;
  std::array<std::string_view, kMaxPiecesPerWrite> room;
  const std::span<const std::string_view> pieces = output.peek(room);

  asio::error_code error;
  size_t offered = 0;
  size_t count = 0;
  if (pieces.size() == 1) {
    offered = pieces[0].size();
    count = socket_.write_some(asio::buffer(pieces[0].data(), offered), error);
  } else {
    std::vector<asio::const_buffer> buffers;
    for (const std::string_view piece : pieces) buffers.emplace_back(piece.data(), piece.size());
    offered = asio::buffer_size(buffers);
    count = socket_.write_some(buffers, error);
  }
  if (error && error != asio::error::would_block) client_->close();

  output.consume(count);
  client_->bytes_out += count;
  parts_.stats.bytes_out += count;
  ++parts_.stats.writes;
  if (count > 0 && !served_this_turn_) client_->active_at = parts_.clock.steady();
  return count == offered ? count : 0;
}

void Connection::write() {
  for (size_t total = 0; has_output() && total < kShareOfTurnBytes;) {
    const size_t count = write_once();
    if (count == 0) break;
    total += count;
  }
  const bool awaits_handshake = tls_ && !tls_->has_unsent_bytes() && !tls_->is_established();
  if (!has_output() || awaits_handshake || client_->state() == Client::State::Closed) return;

  awaiting_room_ = true;
  socket_.async_wait(Socket::wait_write, [this](const asio::error_code& /*error*/) {
    awaiting_room_ = false;
    wake();
  });
}

void Connection::listen() {
  on_agenda_ = false;
  served_this_turn_ = false;
  if (client_ == nullptr || is_in_command()) return;
  if (has_waiting_input_) return wake();

  const bool has_room = client_->reply.buffer().empty();
  if (outcome_ == Pipeline::Outcome::Yielded) return wake();
  if (outcome_ == Pipeline::Outcome::Stalled && has_room) wake();
  if (outcome_ == Pipeline::Outcome::Blocked && !client_->blocked) wake();

  // A stalled client is still read, since it may not look at its replies until it has sent all.
  if (!reading_ && !input_ended_) return read();
  if (reading_ && client_->should_shrink_input) socket_.cancel();
}

// Asio tries a new read at once, and asks epoll only if that finds nothing. Starting it after all
// of the turn's replies have left makes the try worthwhile: under load, the next request has
// arrived.
void Connection::read() {
  InputBuffer& input = client_->input;
  if (!client_->is_open()) input.consume(input.unread().size());
  if (std::exchange(client_->should_shrink_input, false)) {
    input.shrink();
    if (tls_) tls_->received().shrink();
  }

  const std::span<char> room = incoming().prepare(tls_ ? 0 : client_->progress.declared_bytes);
  reading_ = true;
  socket_.async_read_some(
      asio::buffer(room.data(), room.size()),
      [this](const asio::error_code& error, size_t count) { on_read(error, count); });
}

void Connection::on_read(const asio::error_code& error, size_t count) {
  reading_ = false;
  wake();
  if (client_ == nullptr || error == asio::error::operation_aborted) return;
  if (error == asio::error::eof) {
    input_ended_ = true;
    abandon_if_blocked();
  } else if (error) {
    client_->close();
  } else {
    incoming().commit(count);
    client_->bytes_in += count;
    parts_.stats.bytes_in += count;
    ++parts_.stats.reads;
    has_waiting_input_ = is_in_command() || incoming().unread().size() <= kSmallRequestBytes;
    if (!has_waiting_input_) serve();
  }
}

void Connection::close() {
  asio::error_code ignored;
  socket_.close(ignored);
  parts_.clients.remove(*std::exchange(client_, nullptr));
}

}  // namespace mayfly
