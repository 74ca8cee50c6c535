#include "bench/channel.hpp"

#include <sys/socket.h>

#include <stdexcept>

namespace mayfly::bench {

constexpr std::string_view kSocketName = "socket";

std::vector<std::string> Entrance::server_arguments() const {
  if (transport_ == Transport::Tcp) return {};
  if (transport_ == Transport::Unix) return {"--unixsocket", files_.path_of(kSocketName)};
  const std::string identity = files_.write("server.pem", test::make_identity("server"));
  return {"--tls-port",         std::to_string(tls_port_.port()),
          "--tls-cert-file",    identity,
          "--tls-key-file",     identity,
          "--tls-auth-clients", "no"};
}

Address Entrance::address(const test::ServerProcess& server) const {
  return {transport_ == Transport::Tls ? tls_port_.port() : server.port(), transport_,
          files_.path_of(kSocketName)};
}

Channel::Channel(const Address& address)
    : socket_(address.transport == Transport::Unix ? test::RespClient::unix_socket(address.path)
                                                   : test::RespClient::tcp(address.port)) {
  if (address.transport != Transport::Tls) return;
  const test::Owned<SSL_CTX, SSL_CTX_free> context(SSL_CTX_new(TLS_client_method()));
  tls_.reset(SSL_new(context.get()));
  SSL_set_fd(tls_.get(), descriptor());
  if (SSL_connect(tls_.get()) != 1) throw std::runtime_error("the TLS handshake failed");
}

void Channel::send(std::string_view bytes) {
  if (!tls_) return socket_.send(bytes);
  size_t size = 0;
  if (SSL_write_ex(tls_.get(), bytes.data(), bytes.size(), &size) != 1) {
    throw std::runtime_error("a TLS write failed");
  }
}

std::string_view Channel::receive(std::span<char> buffer) {
  size_t size = 0;
  if (tls_) {
    SSL_read_ex(tls_.get(), buffer.data(), buffer.size(), &size);
  } else {
    size = test::checked(::recv(descriptor(), buffer.data(), buffer.size(), 0), "recv");
  }
  if (size == 0) throw std::runtime_error("the server closed a connection");
  return {buffer.data(), size};
}

}  // namespace mayfly::bench
