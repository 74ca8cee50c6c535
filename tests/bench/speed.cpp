#include "bench/speed.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <thread>

#include <fmt/format.h>

#include "bench/fixed_reply_server.hpp"

namespace mayfly::bench {
namespace {

constexpr Seconds kWarmUp{0.05};

std::string row_name(const Workload& workload) {
  const Pipelines& pipelines = workload.load.pipelines;
  return fmt::format("{}, {}×{}", workload.name, pipelines.connections, pipelines.depth);
}

// Subscribes clients, and discards what they are sent for as long as the thread runs.
std::jthread listen_to_channel(uint16_t port, size_t count) {
  std::vector<test::RespClient> clients;
  std::vector<pollfd> sockets;
  while (clients.size() < count) {
    clients.push_back(test::RespClient::tcp(port));
    clients.back().call({"SUBSCRIBE", "channel"});
    sockets.push_back({clients.back().descriptor(), POLLIN, 0});
  }
  return std::jthread([clients = std::move(clients), sockets](const std::stop_token& stop) mutable {
    std::vector<char> bytes(1 << 20);
    while (!sockets.empty() && !stop.stop_requested()) {
      poll(sockets.data(), sockets.size(), 10);
      for (const pollfd& socket : sockets) {
        if (socket.revents != 0)
          recv(socket.fd, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_TRUNC);
      }
    }
  });
}

// Runs a dataset's workloads, with all servers up at once so that they can take turns.
class Race {
 public:
  Race(const Plan& plan, const Dataset& dataset, Table& table)
      : plan_(plan), dataset_(dataset), table_(table) {}

  void run(const Workload& workload) {
    Samples samples;
    std::vector<Sample> baseline;
    for (int round = 0; round < plan_.rounds; ++round) {
      for (const Contender& contender : plan_.contenders) {
        try {
          samples[contender.column].push_back(take_turn(contender, workload));
        } catch (const UnknownCommand&) {
          if (contender.column == 0) throw;  // Only a peer is excused.
        }
      }
      if (workload.share_of_fixed_reply != 0) {
        const auto server =
            plan_.cores.start_server([] { return std::make_unique<FixedReplyServer>(); });
        baseline.push_back(measure(server->pid(), {server->port()}, workload));
      }
    }
    table_.add({{row_name(workload), "ns", workload.target}, samples});
    if (!baseline.empty()) add_shares(workload, samples, median(baseline)->figure);
  }

 private:
  Sample take_turn(const Contender& contender, const Workload& workload) {
    std::unique_ptr<ServerProcess> single_use;
    auto& server = workload.passes != 0 ? single_use : servers_[contender.column];
    std::optional<Entrance>& entrance = entrances_[contender.column];
    if (!server) {
      ServerArguments arguments = dataset_.arguments;
      arguments.append_range(entrance.emplace(dataset_.transport).server_arguments());
      server = plan_.start(contender, arguments);
      if (!dataset_.setup.empty())
        fill_and_settle(server->port(), dataset_.setup, dataset_.population);
      if (dataset_.has_replica) {
        auto& replica = replicas_[contender.column];
        replica = std::make_unique<ServerProcess>(contender.binary);
        synchronise(*replica, *server);
      }
    }
    return measure(server->pid(), entrance->address(*server), workload);
  }

  Sample measure(pid_t pid, const Address& address, const Workload& workload) const {
    const std::jthread subscribers = listen_to_channel(address.port, workload.subscribers);
    LoadGenerator generator(address, workload.load, dataset_.population);
    const bool timed = workload.passes == 0;
    if (timed) generator.run({.time = kWarmUp});

    const CpuMeter cpu(pid);
    const Throughput result = generator.run(timed ? Limit{.time = Seconds(plan_.seconds_per_round)}
                                                  : Limit{.passes = workload.passes});
    const auto requests = static_cast<double>(result.requests);
    const double nanoseconds = cpu.used().count() * 1e9 / requests;
    const auto wait = [&](double share) { return result.latencies.quantile_microseconds(share); };
    return {nanoseconds,
            fmt::format("{:.2f}M/s, {}/{}/{} µs", requests / result.elapsed.count() / 1e6,
                        wait(0.5), wait(0.99), wait(0.999))};
  }

  void add_shares(const Workload& workload, Samples samples, double baseline) {
    for (std::vector<Sample>& rounds : samples) {
      for (Sample& sample : rounds) sample = {baseline / sample.figure};
    }
    table_.add({{fmt::format("{}: speed as a share of a fixed-reply loop's ({:.0f} ns)",
                             row_name(workload), baseline),
                 "", at_least(workload.share_of_fixed_reply)},
                samples});
  }

  const Plan& plan_;
  const Dataset& dataset_;
  Table& table_;
  std::array<std::optional<Entrance>, kServerNames.size()> entrances_;
  std::array<std::unique_ptr<ServerProcess>, kServerNames.size()> servers_;
  std::array<std::unique_ptr<ServerProcess>, kServerNames.size()> replicas_;
};

}  // namespace

void measure_speed(const Plan& plan, const Dataset& dataset, Table& table) {
  Race race(plan, dataset, table);
  for (const Workload& workload : dataset.workloads) {
    if (plan.includes(row_name(workload))) race.run(workload);
  }
}

}  // namespace mayfly::bench
