#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/descriptor.hpp"
#include "support/resp_value.hpp"

namespace mayfly::test {

// A blocking client. Every call throws std::runtime_error if the connection fails, or if it makes
// no progress for `kPatience`.
class RespClient {
 public:
  // Addresses are numeric, IPv4 or IPv6. The kernel picks the `source` if none is given.
  static RespClient tcp(std::uint16_t port, const std::string& address = "127.0.0.1",
                        const std::string& source = "");
  static RespClient unix_socket(const std::string& path);

  RespValue call(const Request& request);

  // Sends all the requests before it reads any reply.
  std::vector<RespValue> pipeline(const std::vector<Request>& requests);

  void send(std::string_view bytes) const;
  RespValue receive();

  // Returns all that is unread once the server has closed or reset the connection.
  std::string receive_until_closed();

  int descriptor() const { return socket_.get(); }

 private:
  explicit RespClient(int family);

  // Appends to `input_`, and returns false at the end of the stream.
  bool read_more();

  Descriptor socket_;
  std::string input_;
  std::size_t parsed_bytes_ = 0;
};

// The value of a field in a reply to INFO. Throws if there is no such field.
std::string info_field(const RespValue& info, std::string_view name);

// Waits until the server is neither rewriting its log nor about to, and says whether that came.
bool rewrite_ends(RespClient& client);

}  // namespace mayfly::test
