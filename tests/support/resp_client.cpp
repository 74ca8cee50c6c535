#include "support/resp_client.hpp"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <memory>
#include <stdexcept>

#include <fmt/format.h>

#include "support/eventually.hpp"

namespace mayfly::test {
namespace {

using Endpoint = std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)>;

Endpoint parse_endpoint(const std::string& address, std::uint16_t port) {
  const addrinfo hints{.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const int error = ::getaddrinfo(address.c_str(), std::to_string(port).c_str(), &hints, &found);
  if (error != 0) throw std::runtime_error(address + ": " + ::gai_strerror(error));
  return {found, &::freeaddrinfo};
}

}  // namespace

RespClient::RespClient(int family)
    : socket_(checked(::socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket")) {
  const timeval timeout{.tv_sec = kPatience.count()};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO}) {
    checked(::setsockopt(descriptor(), SOL_SOCKET, option, &timeout, sizeof timeout), "setsockopt");
  }
}

RespClient RespClient::tcp(std::uint16_t port, const std::string& address,
                           const std::string& source) {
  const Endpoint remote = parse_endpoint(address, port);
  RespClient client(remote->ai_family);
  const int on = 1;
  checked(::setsockopt(client.descriptor(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on),
          "setsockopt");
  if (!source.empty()) {
    const Endpoint local = parse_endpoint(source, 0);
    checked(::bind(client.descriptor(), local->ai_addr, local->ai_addrlen), "bind");
  }
  checked(::connect(client.descriptor(), remote->ai_addr, remote->ai_addrlen), "connect");
  return client;
}

RespClient RespClient::unix_socket(const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  RespClient client(AF_UNIX);
  checked(::connect(client.descriptor(), reinterpret_cast<sockaddr*>(&address), sizeof address),
          "connect");
  return client;
}

RespValue RespClient::call(const Request& request) {
  send(encode_request(request));
  return receive();
}

std::vector<RespValue> RespClient::pipeline(const std::vector<Request>& requests) {
  std::string bytes;
  for (const Request& request : requests) bytes += encode_request(request);
  send(bytes);
  std::vector<RespValue> replies(requests.size());
  for (RespValue& reply : replies) reply = receive();
  return replies;
}

void RespClient::send(std::string_view bytes) const {
  while (!bytes.empty()) {
    bytes.remove_prefix(
        checked(::send(descriptor(), bytes.data(), bytes.size(), MSG_NOSIGNAL), "send"));
  }
}

RespValue RespClient::receive() {
  while (true) {
    std::string_view unread = std::string_view(input_).substr(parsed_bytes_);
    if (std::optional<RespValue> reply = parse_reply(unread)) {
      parsed_bytes_ = input_.size() - unread.size();
      return std::move(*reply);
    }
    if (!read_more()) throw std::runtime_error("the server closed the connection");
  }
}

std::string RespClient::receive_until_closed() {
  while (read_more()) {
  }
  return std::exchange(input_, {});
}

bool RespClient::read_more() {
  input_.erase(0, std::exchange(parsed_bytes_, 0));
  std::array<char, 256 * 1024> chunk;
  const ssize_t size = ::recv(descriptor(), chunk.data(), chunk.size(), 0);
  if (size < 0 && errno == ECONNRESET) return false;
  if (size < 0 && errno == EAGAIN) throw std::runtime_error("timed out waiting for the server");
  input_.append(chunk.data(), checked(size, "recv"));
  return size > 0;
}

std::string info_field(const RespValue& info, std::string_view name) {
  const std::string label = fmt::format("\n{}:", name);
  const std::size_t found = info.text.find(label);
  if (found == std::string::npos) throw std::runtime_error(fmt::format("INFO has no {}", name));
  const std::size_t start = found + label.size();
  return info.text.substr(start, info.text.find('\r', start) - start);
}

bool rewrite_ends(RespClient& client) {
  return eventually([&] {
    const RespValue info = client.call({"INFO", "persistence"});
    return info_field(info, "aof_rewrite_in_progress") == "0" &&
           info_field(info, "aof_rewrite_scheduled") == "0";
  });
}

}  // namespace mayfly::test
