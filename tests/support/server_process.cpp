#include "support/server_process.hpp"

#include <netinet/in.h>
#include <sys/socket.h>

#include <cstdlib>
#include <stdexcept>

#include "support/eventually.hpp"

namespace mayfly::test {
namespace {

std::string peer_binary(const std::string& variable) {
  const char* path = std::getenv(variable.c_str());
  if (path == nullptr) throw std::runtime_error("set " + variable + " to the server's path");
  return path;
}

std::vector<std::string> with_defaults(std::vector<std::string> arguments, std::uint16_t port) {
  const bool has_file = !arguments.empty() && !arguments.front().starts_with("--");
  arguments.insert(arguments.begin() + (has_file ? 1 : 0),
                   {"--port", std::to_string(port), "--save", "", "--bind", "127.0.0.1"});
  return arguments;
}

}  // namespace

std::string mayfly_binary() {
  const char* path = std::getenv("MAYFLY_SERVER");
  return path != nullptr ? path : MAYFLY_BUILT_SERVER;
}

std::string redis_binary() {
  return peer_binary("MAYFLY_REDIS_SERVER");
}

std::string valkey_binary() {
  return peer_binary("MAYFLY_VALKEY_SERVER");
}

std::string old_redis_binary() {
  return peer_binary("MAYFLY_OLD_REDIS_SERVER");
}

ReservedPort::ReservedPort()
    : socket_(checked(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket")) {
  const int on = 1;
  checked(::setsockopt(socket_.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on), "setsockopt");
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  checked(::bind(socket_.get(), reinterpret_cast<sockaddr*>(&address), size), "bind");
  checked(::getsockname(socket_.get(), reinterpret_cast<sockaddr*>(&address), &size),
          "getsockname");
  port_ = ntohs(address.sin_port);
}

ServerProcess::ServerProcess(const std::string& binary, std::vector<std::string> arguments)
    : ChildProcess(binary, with_defaults(std::move(arguments), port())) {
  if (!eventually([this] { return exit_status() || answers(port()); }) || exit_status()) {
    throw std::runtime_error(binary + " did not start:\n" + log());
  }
}

bool answers(std::uint16_t port) {
  try {
    return !RespClient::tcp(port).call({"PING"}).text.starts_with("LOADING");
  } catch (const std::runtime_error&) {
    return false;
  }
}

}  // namespace mayfly::test
