#include "soak/bad_clients.hpp"

#include <sys/socket.h>

#include <string>

#include "support/eventually.hpp"

namespace mayfly::soak {
namespace {

using test::encode_request;

constexpr std::size_t kLargeBytes = 500'000;
constexpr std::size_t kUnreadReplies = 16;
constexpr std::size_t kMessageBytes = 200'000;
constexpr Range kStallMs{500, 15'000};

// All that a client of each kind ever sends.
std::vector<std::string> openings() {
  const std::string large_write = encode_request({"SET", "never", std::string(kLargeBytes, 'v')});
  std::string large_reads;
  for (std::size_t i = 0; i < kUnreadReplies; ++i) large_reads += encode_request({"GET", "large"});
  return {large_reads, large_write.substr(0, large_write.size() / 2),
          encode_request({"BLPOP", "nothing", "0"}) + large_write,
          encode_request({"SUBSCRIBE", "news"}),
          encode_request({"WATCH", "large"}) + encode_request({"MULTI"}) + large_write};
}

}  // namespace

BadClients::BadClients(std::uint16_t port, Random& random)
    : port_(port), random_(random), control_(test::RespClient::tcp(port)), openings_(openings()) {
  control_.call({"SET", "large", std::string(kLargeBytes, 'v')});
}

void BadClients::turn_over() {
  const auto now = std::chrono::steady_clock::now();
  std::erase_if(stalled_, [&](const Stalled& one) { return one.vanishes_at < now; });

  test::RespClient client = test::RespClient::tcp(port_);
  const linger reset{.l_onoff = 1, .l_linger = 0};
  test::checked(::setsockopt(client.descriptor(), SOL_SOCKET, SO_LINGER, &reset, sizeof reset),
                "setsockopt");
  client.send(openings_[count_so_far_++ % openings_.size()]);
  stalled_.push_back(
      {std::move(client), now + std::chrono::milliseconds(random_.within(kStallMs))});

  control_.call({"PUBLISH", "news", std::string(kMessageBytes, 'm')});
}

bool BadClients::are_forgotten(std::size_t others) {
  stalled_.clear();
  return test::eventually([&] {
    const test::RespValue info = control_.call({"INFO", "clients"});
    return std::stoul(test::info_field(info, "connected_clients")) == others + 1;
  });
}

}  // namespace mayfly::soak
