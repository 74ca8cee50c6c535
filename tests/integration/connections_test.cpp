#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <sys/resource.h>

#include <array>
#include <csignal>
#include <filesystem>

#include <fmt/format.h>

#include "integration/server_test.hpp"

namespace mayfly::test {
namespace {

using Connections = ServerTest;

std::string ping(RespClient& client) {
  return render(client.call({"PING"}));
}

std::vector<RespClient> connect_many(const ServerProcess& server, std::size_t count) {
  std::vector<RespClient> clients;
  while (clients.size() < count) clients.push_back(server.connect());
  return clients;
}

void set_descriptor_limit(pid_t process, rlim_t count) {
  rlimit limit{};
  checked(::prlimit(process, RLIMIT_NOFILE, nullptr, &limit), "prlimit");
  limit.rlim_cur = count;
  checked(::prlimit(process, RLIMIT_NOFILE, &limit, nullptr), "prlimit");
}

bool has_descriptor(pid_t process, std::size_t number) {
  return std::filesystem::is_symlink(fmt::format("/proc/{}/fd/{}", process, number));
}

// All of 127.0.0.0/8 counts as local. A client that takes one of this machine's other addresses as
// its source looks remote, though it connects to 127.0.0.1 and nothing leaves the machine.
std::string own_outside_address() {
  ifaddrs* first = nullptr;
  checked(::getifaddrs(&first), "getifaddrs");
  const std::unique_ptr<ifaddrs, decltype(&::freeifaddrs)> owner(first, &::freeifaddrs);
  for (const ifaddrs* entry = first; entry != nullptr; entry = entry->ifa_next) {
    if (entry->ifa_addr == nullptr || entry->ifa_addr->sa_family != AF_INET) continue;
    if ((entry->ifa_flags & (IFF_UP | IFF_LOOPBACK)) != IFF_UP) continue;
    std::array<char, NI_MAXHOST> text{};
    ::getnameinfo(entry->ifa_addr, sizeof(sockaddr_in), text.data(), text.size(), nullptr, 0,
                  NI_NUMERICHOST);
    return text.data();
  }
  throw std::runtime_error("this test needs a network interface besides loopback");
}

TEST_F(Connections, ComeOverIpv4Ipv6AndUnixSockets) {
  const ScratchDirectory directory;
  const std::string path = directory.path_of("mayfly.sock");
  start({"--bind", "127.0.0.1", "::1", "--unixsocket", path, "--unixsocketperm", "700"});
  EXPECT_EQ(ask({"INCR", "n"}), ":1");
  EXPECT_EQ(RespClient::tcp(server().port(), "::1").call({"INCR", "n"}).integer(), 2);
  EXPECT_EQ(RespClient::unix_socket(path).call({"INCR", "n"}).integer(), 3);
  EXPECT_EQ(std::filesystem::status(path).permissions(), std::filesystem::perms::owner_all);

  server().signal(SIGTERM);
  server().wait();
  EXPECT_FALSE(std::filesystem::exists(path));
}

TEST_F(Connections, TenThousandAreServedAndCostLittleWhenIdle) {
  constexpr std::size_t kClients = 10'000;
  // The server inherits the usual limit, and has to raise it by itself.
  set_descriptor_limit(0, 1024);
  start();
  set_descriptor_limit(0, kClients + 100);
  ASSERT_TRUE(connections_reach(1));
  const std::size_t before = server().resident_bytes();

  std::vector<RespClient> clients;
  while (clients.size() + 1 < kClients) {
    ASSERT_EQ(ping(clients.emplace_back(server().connect())), "+PONG");
  }
  EXPECT_EQ(statistic("connected_clients"), kClients);
  if (kMemoryIsMeasurable) {
    EXPECT_TRUE(eventually([&] { return growth_since(before) < kClients * 4 * kKibibyte; }))
        << growth_since(before) / kClients << " bytes each";
  }
  clients.clear();
  EXPECT_TRUE(connections_reach(1));
}

TEST_F(Connections, PastMaxclientsAreRefusedUntilOneLeaves) {
  start();
  ASSERT_TRUE(connections_reach(1));
  ASSERT_EQ(ask({"CONFIG", "SET", "maxclients", "3"}), "+OK");
  std::vector<RespClient> clients = connect_many(server(), 2);
  EXPECT_EQ(server().connect().receive_until_closed(), "-ERR max number of clients reached\r\n");
  EXPECT_EQ(statistic("rejected_connections"), 1);

  clients.pop_back();
  ASSERT_TRUE(connections_reach(2));
  EXPECT_EQ(ping(clients.emplace_back(server().connect())), "+PONG");
}

TEST_F(Connections, TimeoutClosesOnlyIdleOnes) {
  start({"--timeout", "2"});
  const auto opened = std::chrono::steady_clock::now();
  RespClient idle = server().connect();
  ASSERT_EQ(ping(idle), "+PONG");
  // Polling keeps the shared connection busy.
  EXPECT_TRUE(connections_reach(1));
  EXPECT_GE(std::chrono::steady_clock::now() - opened, std::chrono::seconds(1));
  EXPECT_EQ(idle.receive_until_closed(), "");
}

TEST_F(Connections, ClientKillClosesAnother) {
  start();
  RespClient victim = server().connect();
  EXPECT_EQ(ask({"CLIENT", "KILL", "ID", victim.call({"CLIENT", "ID"}).text}), ":1");
  EXPECT_EQ(victim.receive_until_closed(), "");
}

TEST_F(Connections, AreAcceptedAgainAfterDescriptorsRanOut) {
  constexpr std::size_t kLimit = 64;
  start();
  ASSERT_TRUE(connections_reach(1));
  set_descriptor_limit(server().pid(), kLimit);
  std::vector<RespClient> clients = connect_many(server(), kLimit);
  ASSERT_TRUE(eventually([&] { return has_descriptor(server().pid(), kLimit - 1); }));
  EXPECT_EQ(ask({"PING"}), "+PONG");

  clients.clear();
  EXPECT_TRUE(eventually([&] { return answers(server().port()); }));
}

TEST_F(Connections, ProtectedModeRefusesRemoteClientsUntilThereIsAPassword) {
  start();
  const auto connect_from = [&](const std::string& source) {
    return RespClient::tcp(server().port(), "127.0.0.1", source);
  };
  const std::string outside = own_outside_address();
  const std::string refusal = connect_from(outside).receive_until_closed();
  EXPECT_TRUE(refusal.starts_with("-DENIED ") && refusal.contains("protected-mode")) << refusal;
  EXPECT_EQ(connect_from("127.0.0.2").call({"PING"}).text, "PONG");

  ASSERT_EQ(ask({"CONFIG", "SET", "requirepass", "secret"}), "+OK");
  EXPECT_EQ(connect_from(outside).call({"AUTH", "secret"}).text, "OK");
  ASSERT_EQ(ask({"CONFIG", "SET", "requirepass", "", "protected-mode", "no"}), "+OK");
  EXPECT_EQ(connect_from(outside).call({"PING"}).text, "PONG");
}

TEST_F(Connections, RequirepassGuardsEachOne) {
  start({"--requirepass", "open sesame"});
  EXPECT_EQ(ask({"SET", "k", "v"}), "-NOAUTH Authentication required.");
  EXPECT_EQ(ask({"AUTH", "open"}),
            "-WRONGPASS invalid username-password pair or user is disabled.");
  EXPECT_EQ(ask({"AUTH", "open sesame"}), "+OK");
  EXPECT_EQ(ask({"GET", "k"}), "$nil");
  EXPECT_EQ(server().connect().call({"GET", "k"}).text, "NOAUTH Authentication required.");
  EXPECT_FALSE(server().log().contains("sesame"));
}

}  // namespace
}  // namespace mayfly::test
