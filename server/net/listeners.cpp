#include "server/net/listeners.hpp"

#include <netinet/tcp.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <utility>

#include <asio/ip/tcp.hpp>
#include <asio/ip/v6_only.hpp>
#include <asio/local/stream_protocol.hpp>
#include <spdlog/spdlog.h>

#include "conf/config_error.hpp"
#include "protocol/words.hpp"

namespace mayfly {
namespace {

namespace fs = std::filesystem;
using Tcp = asio::ip::tcp;

constexpr int kMaxAcceptsPerTurn = 100;

Tcp::endpoint as_tcp(const Endpoint& endpoint) {
  Tcp::endpoint tcp;
  std::memcpy(tcp.data(), endpoint.data(), std::min(endpoint.size(), tcp.capacity()));
  return tcp;
}

std::string describe(const Tcp::endpoint& endpoint) {
  const std::string host = endpoint.address().to_string();
  return endpoint.address().is_v6() ? fmt::format("[{}]:{}", host, endpoint.port())
                                    : fmt::format("{}:{}", host, endpoint.port());
}

// A dead peer is noticed after about twice the period. The kernel takes at most 32767 seconds.
void keep_alive(int descriptor, std::chrono::seconds period) {
  const auto set = [&](int level, int option, int value) {
    setsockopt(descriptor, level, option, &value, sizeof value);
  };
  const int seconds = static_cast<int>(std::min<int64_t>(period.count(), INT16_MAX));
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, seconds);
  set(IPPROTO_TCP, TCP_KEEPINTVL, std::max(seconds / 3, 1));
  set(IPPROTO_TCP, TCP_KEEPCNT, 3);
}

}  // namespace

Listeners::~Listeners() {
  std::error_code ignored;
  if (unix_ != nullptr) fs::remove(unix_path_, ignored);
}

void Listeners::open_tcp() {
  tcp_.clear();
  for (const int64_t port : {settings_.port, settings_.tls_port}) {
    if (port == 0) continue;
    for (const std::string& address : settings_.bind) open_address(address, port);
  }
}

void Listeners::open_address(std::string_view address, int64_t port) {
  const bool is_optional = address.starts_with('-');
  if (is_optional) address.remove_prefix(1);
  const std::string_view host = address == "*" ? "0.0.0.0" : address == "::*" ? "::" : address;
  try {
    const Tcp protocol = host.contains(':') ? Tcp::v6() : Tcp::v4();
    const auto found = Tcp::resolver(context_).resolve(
        protocol, std::string(host), std::to_string(port), Tcp::resolver::passive);
    const Listener listener = bind(found.begin()->endpoint());
    listener->listen(static_cast<int>(settings_.tcp_backlog));
    await_clients(tcp_.emplace_back(listener));
    spdlog::info("Listening on {}", describe(found.begin()->endpoint()));
  } catch (const asio::system_error& error) {
    const std::string cause = fmt::format("cannot listen on {} port {}: {}", quote(address), port,
                                          error.code().message());
    const int code = error.code().value();
    if (code != EAFNOSUPPORT && !(is_optional && code == EADDRNOTAVAIL)) throw ConfigError(cause);
    spdlog::info("Skipping an address: {}", cause);
  }
}

void Listeners::open_unix() {
  const std::string& path = settings_.unixsocket;
  if (path.empty()) return;
  try {
    if (fs::is_socket(path)) fs::remove(path);  // A server that was killed leaves its socket.
    unix_ = bind(asio::local::stream_protocol::endpoint(path));
    unix_path_ = fs::absolute(path);
    if (settings_.unixsocketperm != 0) {
      fs::permissions(path, static_cast<fs::perms>(settings_.unixsocketperm));
    }
    unix_->listen(static_cast<int>(settings_.tcp_backlog));
  } catch (const std::system_error& error) {
    throw ConfigError(fmt::format("cannot listen on {}: {}", quote(path), error.code().message()));
  }
  await_clients(unix_);
  spdlog::info("Listening on {}", quote(path));
}

Listeners::Listener Listeners::bind(const Endpoint& endpoint) {
  auto listener = std::make_shared<Acceptor>(context_, endpoint.protocol());
  listener->set_option(Acceptor::reuse_address(true));
  if (endpoint.protocol().family() == AF_INET6) listener->set_option(asio::ip::v6_only(true));
  listener->non_blocking(true);
  listener->bind(endpoint);
  return listener;
}

void Listeners::await_clients(const Listener& listener) {
  listener->async_wait(Acceptor::wait_read,
                       [this, weak = std::weak_ptr(listener)](const asio::error_code& /*error*/) {
                         if (const Listener alive = weak.lock()) accept_clients(alive);
                       });
}

void Listeners::accept_clients(const Listener& listener) {
  for (int count = 0; count < kMaxAcceptsPerTurn; ++count) {
    Socket socket(context_);
    Endpoint remote;
    asio::error_code error;
    listener->accept(socket, remote, error);
    if (error == asio::error::would_block) break;
    if (error == asio::error::connection_aborted) continue;
    if (error) {
      if (!std::exchange(failure_logged_, true)) {
        spdlog::warn("Cannot accept clients for now: {}", error.message());
      }
      paused_.emplace_back(listener);
      return;
    }
    failure_logged_ = false;
    const Peer peer = prepare(socket, remote);
    on_accept_(std::move(socket), peer);
  }
  await_clients(listener);
}

// These calls fail only if the peer has already gone, which the first read will show.
Peer Listeners::prepare(Socket& socket, const Endpoint& remote) const {
  asio::error_code ignored;
  socket.non_blocking(true, ignored);
  if (remote.protocol().family() == AF_UNIX) {
    const std::string address = settings_.unixsocket + ":0";
    return {address, address, socket.native_handle(), true, true};
  }

  socket.set_option(Tcp::no_delay(true), ignored);
  if (settings_.tcp_keepalive.count() > 0) {
    keep_alive(socket.native_handle(), settings_.tcp_keepalive);
  }
  const Tcp::endpoint local = as_tcp(socket.local_endpoint(ignored));
  return {.address = describe(as_tcp(remote)),
          .local_address = describe(local),
          .descriptor = socket.native_handle(),
          .is_local = as_tcp(remote).address().is_loopback(),
          .is_tls = local.port() != settings_.port};
}

void Listeners::retry() {
  for (const auto& weak : std::exchange(paused_, {})) {
    if (const Listener listener = weak.lock()) await_clients(listener);
  }
}

}  // namespace mayfly
