#include "bench/load_generator.hpp"

#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "support/eventually.hpp"

namespace mayfly::bench {

LoadGenerator::LoadGenerator(uint16_t port, const Load& load, Population population, Order order)
    : requests_per_pass_(load.requests.size()),
      passes_per_batch_(load.pipelines.depth / requests_per_pass_),
      batch_(load.requests, passes_per_batch_, population, order) {
  if (load.pipelines.depth % requests_per_pass_ != 0) {
    throw std::invalid_argument("the depth must be a multiple of the number of templates");
  }
  for (size_t index = 0; index < load.pipelines.connections; ++index) {
    test::RespClient client = test::RespClient::tcp(port);
    // Waiting for a reply also keeps the cost of accepting out of the run.
    const test::Request greeting = load.resp3 ? test::Request{"HELLO", "3"} : test::Request{"PING"};
    if (const test::RespValue reply = client.call(greeting); reply.is_error()) {
      throw std::runtime_error(reply.text);
    }
    sockets_.add(client.descriptor(), index);
    connections_.push_back({std::move(client), ReplyScanner(load.misses)});
  }
}

Throughput LoadGenerator::run(Limit limit) {
  const Clock::time_point start = Clock::now();
  Throughput result;
  uint64_t requests_sent = 0;

  const auto send_batch = [&](Connection& connection) {
    const size_t passes = std::min<uint64_t>(passes_per_batch_, limit.passes);
    if (passes == 0 || result.elapsed >= limit.time) return;
    limit.passes -= passes;
    connection.replies_owed = passes * requests_per_pass_;
    requests_sent += connection.replies_owed;
    const std::string_view bytes = batch_.next(passes);
    connection.sent_at = Clock::now();
    connection.client.send(bytes);
  };
  for (Connection& connection : connections_) send_batch(connection);

  std::array<char, 64 * 1024> buffer;
  while (result.requests < requests_sent) {
    const auto ready = sockets_.wait(std::chrono::milliseconds(test::kPatience).count());
    if (ready.empty()) throw std::runtime_error("the server stopped replying");
    for (const epoll_event& event : ready) {
      Connection& connection = connections_[event.data.u64];
      const size_t size = test::checked(
          ::recv(connection.client.descriptor(), buffer.data(), buffer.size(), 0), "recv");
      if (size == 0) throw std::runtime_error("the server closed a connection");

      const Clock::time_point now = Clock::now();
      const size_t replies = connection.scanner.feed({buffer.data(), size});
      if (replies > connection.replies_owed) throw std::runtime_error("more replies than requests");
      result.requests += replies;
      result.elapsed = now - start;
      result.latencies.record(now - connection.sent_at, replies);
      connection.replies_owed -= replies;
      if (connection.replies_owed == 0) send_batch(connection);
    }
  }
  return result;
}

void fill(uint16_t port, const std::vector<std::string>& requests, Population population,
          uint64_t passes) {
  // Shallow enough that the server's buffers do not show in its memory figures.
  constexpr size_t kDepth = 128;
  const size_t depth = std::max<size_t>(kDepth / requests.size(), 1) * requests.size();
  LoadGenerator(port, {requests, {4, depth}}, population, Order::Ascending).run({.passes = passes});
}

void fill_and_settle(uint16_t port, const std::vector<std::string>& requests,
                     Population population) {
  fill(port, requests, population, 2 * population.keys * population.members);
}

}  // namespace mayfly::bench
