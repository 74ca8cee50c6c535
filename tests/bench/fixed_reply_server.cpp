#include "bench/fixed_reply_server.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>
#include <string>

#include <fmt/format.h>

#include "bench/request_batch.hpp"
#include "bench/socket_set.hpp"

namespace mayfly::bench {
namespace {

using test::checked;

test::Descriptor listen_on(uint16_t port) {
  test::Descriptor listener(checked(::socket(AF_INET, SOCK_STREAM, 0), "socket"));
  const int on = 1;
  checked(::setsockopt(listener.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on), "setsockopt");
  checked(::setsockopt(listener.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on), "setsockopt");
  const sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  checked(::bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address),
          "bind");
  checked(::listen(listener.get(), SOMAXCONN), "listen");
  return listener;
}

// An exception must end the child, not unwind into its copy of the parent's stack.
[[noreturn]] void serve(int listener) noexcept {
  checked(::prctl(PR_SET_PDEATHSIG, SIGKILL), "prctl");
  const std::string reply =
      fmt::format("${}\r\n{}\r\n", kValueBytes, std::string(kValueBytes, 'v'));
  std::array<char, 1024> request;
  SocketSet sockets;
  sockets.add(listener, listener);
  while (true) {
    for (const epoll_event& event : sockets.wait(-1)) {
      const auto socket = static_cast<int>(event.data.u64);
      if (socket == listener) {
        const int client = checked(::accept(listener, nullptr, nullptr), "accept");
        sockets.add(client, client);
      } else if (::recv(socket, request.data(), request.size(), 0) > 0) {
        ::send(socket, reply.data(), reply.size(), MSG_NOSIGNAL);
      } else {
        ::close(socket);
      }
    }
  }
}

}  // namespace

FixedReplyServer::FixedReplyServer() {
  const test::Descriptor listener = listen_on(port());
  pid_ = checked(::fork(), "fork");
  if (pid_ == 0) serve(listener.get());
}

FixedReplyServer::~FixedReplyServer() {
  ::kill(pid_, SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

}  // namespace mayfly::bench
