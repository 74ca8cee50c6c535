#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "conf/settings.hpp"
#include "server/clients/client.hpp"
#include "server/net/socket.hpp"

namespace mayfly {

// The listening sockets. Opening one throws ConfigError, with the cause, if it cannot be done.
class Listeners {
 public:
  using OnAccept = std::function<void(Socket, const Peer&)>;

  Listeners(asio::io_context& context, const Settings& settings, OnAccept on_accept)
      : context_(context), settings_(settings), on_accept_(std::move(on_accept)) {}
  Listeners(const Listeners&) = delete;
  Listeners& operator=(const Listeners&) = delete;
  ~Listeners();

  // Listens on `bind`, at `port` and `tls-port`, instead of wherever it did before.
  void open_tcp();
  void open_unix();
  bool empty() const { return tcp_.empty() && unix_ == nullptr; }

  // Accepting pauses after a failure, such as running out of descriptors, until this is called.
  void retry();

 private:
  using Listener = std::shared_ptr<Acceptor>;

  void open_address(std::string_view address, int64_t port);
  Listener bind(const Endpoint& endpoint);
  void await_clients(const Listener& listener);
  void accept_clients(const Listener& listener);
  Peer prepare(Socket& socket, const Endpoint& remote) const;

  asio::io_context& context_;
  const Settings& settings_;
  OnAccept on_accept_;
  std::vector<Listener> tcp_;
  Listener unix_;
  std::string unix_path_;
  std::vector<std::weak_ptr<Acceptor>> paused_;
  bool failure_logged_ = false;
};

}  // namespace mayfly
