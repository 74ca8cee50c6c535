// The ways by which the load reaches a server.
#pragma once

#include <openssl/ssl.h>

#include <span>
#include <string>
#include <vector>

#include "support/server_process.hpp"
#include "support/tls.hpp"

namespace mayfly::bench {

enum class Transport { Tcp, Tls, Unix };

struct Address {
  uint16_t port = 0;
  Transport transport = Transport::Tcp;
  std::string path;
};

// The port or files with which one server listens by a transport, beside its plain port.
class Entrance {
 public:
  explicit Entrance(Transport transport) : transport_(transport) {}

  std::vector<std::string> server_arguments() const;
  Address address(const test::ServerProcess& server) const;

 private:
  Transport transport_;
  test::ReservedPort tls_port_;
  test::ScratchDirectory files_;
};

// A blocking connection that carries bytes. Calls throw if it fails or closes.
class Channel {
 public:
  explicit Channel(const Address& address);

  void send(std::string_view bytes);

  // Waits for some bytes. A buffer that holds a TLS record leaves none behind in the channel, so
  // that the descriptor tells whether there are more.
  std::string_view receive(std::span<char> buffer);

  int descriptor() const { return socket_.descriptor(); }

 private:
  test::RespClient socket_;
  test::Owned<SSL, SSL_free> tls_;
};

}  // namespace mayfly::bench
