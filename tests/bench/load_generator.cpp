#include "bench/load_generator.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "support/eventually.hpp"

namespace mayfly::bench {

using ReceiveBuffer = std::array<char, 64 * 1024>;

LoadGenerator::LoadGenerator(const Address& address, const Load& load, Population population)
    : requests_per_pass_(load.requests.size()),
      passes_per_batch_(load.pipelines.depth / requests_per_pass_),
      batch_(load.requests, passes_per_batch_, population, load.order) {
  if (load.pipelines.depth % requests_per_pass_ != 0) {
    throw std::invalid_argument("the depth must be a multiple of the number of templates");
  }
  ReceiveBuffer buffer;
  for (size_t index = 0; index < load.pipelines.connections; ++index) {
    Channel channel(address);
    // Waiting for a reply also keeps the cost of accepting out of the run.
    channel.send(load.resp3 ? "HELLO 3\r\n" : "PING\r\n");
    for (ReplyScanner greeting({}); greeting.feed(channel.receive(buffer)) == 0;) {
    }
    sockets_.add(channel.descriptor(), index);
    connections_.push_back({std::move(channel), ReplyScanner(load.misses)});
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
    connection.channel.send(bytes);
  };
  for (Connection& connection : connections_) send_batch(connection);

  ReceiveBuffer buffer;
  while (result.requests < requests_sent) {
    const auto ready = sockets_.wait(std::chrono::milliseconds(test::kPatience).count());
    if (ready.empty()) throw std::runtime_error("the server stopped replying");
    for (const epoll_event& event : ready) {
      Connection& connection = connections_[event.data.u64];
      const std::string_view bytes = connection.channel.receive(buffer);
      const Clock::time_point now = Clock::now();
      const size_t replies = connection.scanner.feed(bytes);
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
  const Load load{.requests = requests, .pipelines = {4, depth}, .order = Order::Ascending};
  LoadGenerator({port}, load, population).run({.passes = passes});
}

void fill_and_settle(uint16_t port, const std::vector<std::string>& requests,
                     Population population) {
  fill(port, requests, population, 2 * population.keys * population.members);
}

}  // namespace mayfly::bench
