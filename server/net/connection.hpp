#pragma once

#include <vector>

#include "server/engine.hpp"
#include "server/net/socket.hpp"
#include "server/net/tls_session.hpp"

namespace mayfly {

// Moves bytes between one socket and its Client.
//
// A pipeline runs as soon as it is read. Everything else waits for the end of the turn, when the
// reactor takes each connection on the agenda through resume(), send() and listen().
class Connection final : private Transport {
 public:
  struct Parts {
    const Clock& clock;
    Clients& clients;
    Engine& engine;
    ServerStats& stats;
    std::vector<Connection*>& agenda;
  };

  // `tls` is null for a plain connection.
  Connection(const Parts& parts, Socket socket, const Peer& peer, SSL_CTX* tls);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() override;

  // The client, if resume() will run a small request that it has just sent.
  const Client* awaiting_service() const { return has_waiting_input_ ? client_ : nullptr; }

  // Runs the requests that are waiting.
  void resume();

  // Sends replies, as a rule in one call, and closes the socket if the client is done.
  void send();

  // Takes the connection off the agenda, and starts the waits that will bring it back.
  void listen();

  // It is closed and Asio holds no reference to it.
  bool is_finished() const { return client_ == nullptr && !reading_ && !awaiting_room_; }

 private:
  void wake() override;
  bool is_in_command() const { return client_ != nullptr && client_->is_running; }
  InputBuffer& incoming() { return tls_ ? tls_->received() : client_->input; }
  bool has_output() const;
  void serve();
  void decrypt();
  void abandon_if_blocked();
  void read();
  void on_read(const asio::error_code& error, size_t count);
  size_t write_once();
  void write();
  void close();

  const Parts& parts_;
  Socket socket_;
  std::unique_ptr<TlsSession> tls_;
  Pipeline::Outcome outcome_ = Pipeline::Outcome::Drained;
  bool on_agenda_ = false;
  bool served_this_turn_ = false;
  bool has_waiting_input_ = false;
  bool reading_ = false;
  bool awaiting_room_ = false;
  bool input_ended_ = false;
  Client* client_;  // Null once closed.
};

}  // namespace mayfly
