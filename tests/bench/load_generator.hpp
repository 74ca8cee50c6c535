#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bench/channel.hpp"
#include "bench/latencies.hpp"
#include "bench/reply_scanner.hpp"
#include "bench/request_batch.hpp"
#include "bench/socket_set.hpp"

namespace mayfly::bench {

// The write that most rows send, or fill a server with.
inline constexpr const char* kSetEx = "SET {key} {value} EX 3600";

// The depth counts requests, and is a multiple of the number of templates.
struct Pipelines {
  size_t connections;
  size_t depth;
};

struct Load {
  std::vector<std::string> requests;  // Templates, as in request_batch.hpp.
  Pipelines pipelines;
  Misses misses;
  bool resp3 = false;
  Order order = Order::Random;
};

// A run stops sending at whichever of these comes first.
struct Limit {
  Seconds time = Seconds::max();
  uint64_t passes = UINT64_MAX;
};

struct Throughput {
  uint64_t requests = 0;
  Seconds elapsed{};
  Latencies latencies;  // From the sending of a batch to the arrival of each of its replies.
};

// A closed loop on loopback: each connection sends a batch in one call, and the next when it has
// all the replies.
class LoadGenerator {
 public:
  LoadGenerator(const Address& address, const Load& load, Population population);

  // Returns once every request that was sent has its reply.
  Throughput run(Limit limit);

 private:
  struct Connection {
    Channel channel;
    ReplyScanner scanner;
    size_t replies_owed = 0;
    Clock::time_point sent_at;
  };

  size_t requests_per_pass_;
  size_t passes_per_batch_;
  RequestBatch batch_;
  std::vector<Connection> connections_;
  SocketSet sockets_;
};

// Sends the templates `passes` times, in ascending order.
void fill(uint16_t port, const std::vector<std::string>& requests, Population population,
          uint64_t passes);

// Sends the templates twice for each key and member. The peers rehash a step at each access, and
// halfway through they are slower and larger, so the second time lets them finish.
void fill_and_settle(uint16_t port, const std::vector<std::string>& requests,
                     Population population);

}  // namespace mayfly::bench
