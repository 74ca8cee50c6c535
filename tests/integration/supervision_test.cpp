// The test plays systemd: it makes the socket that NOTIFY_SOCKET names, and reads the reports.
#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <csignal>
#include <filesystem>

#include <gmock/gmock.h>

#include "support/eventually.hpp"
#include "support/server_process.hpp"

namespace mayfly::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class Supervised : public testing::Test {
 protected:
  Supervised() {
    sockaddr_un address{.sun_family = AF_UNIX};
    socket_path_.copy(address.sun_path, sizeof address.sun_path - 1);
    checked(::bind(socket_.get(), reinterpret_cast<sockaddr*>(&address), sizeof address), "bind");
  }

  // Does not wait for the server. `variable` is an argument for env.
  ChildProcess launch_with(const std::string& variable, std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(),
                     {variable, std::filesystem::absolute(mayfly_binary()), "--bind", "127.0.0.1",
                      "--port", std::to_string(port_.port()), "--dir", data_.path()});
    return {"/usr/bin/env", std::move(arguments)};
  }

  ChildProcess launch(std::vector<std::string> arguments) const {
    return launch_with("NOTIFY_SOCKET=" + socket_path_, std::move(arguments));
  }

  // Empty if none has arrived.
  std::string take_report() const {
    std::array<char, 256> bytes;
    const ssize_t size = ::recv(socket_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT);
    return size < 0 ? "" : std::string(bytes.data(), size);
  }

  std::string await_report() const {
    std::string report;
    eventually([&] { return !(report = take_report()).empty(); });
    return report;
  }

  void await_readiness() const {
    EXPECT_EQ(await_report(), "STATUS=Loading the data");
    EXPECT_THAT(await_report(), StartsWith("READY=1\n"));
  }

  RespClient connect() const { return RespClient::tcp(port_.port()); }

  ScratchDirectory data_;
  ReservedPort port_;
  const std::string socket_path_ = data_.path_of("notify");
  Descriptor socket_{checked(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0), "socket")};
};

TEST_F(Supervised, ReportsReadyWithTheDataLoadedAndThenStopping) {
  int64_t starts = 0;
  for (const char* mode : {"systemd", "auto"}) {
    ChildProcess server = launch({"--supervised", mode});
    await_readiness();
    EXPECT_EQ(connect().call({"INCR", "starts"}).integer(), ++starts);
    EXPECT_EQ(take_report(), "");
    server.signal(SIGTERM);
    EXPECT_EQ(server.wait(), 0);
    EXPECT_THAT(take_report(), StartsWith("STOPPING=1\n"));
  }
}

TEST_F(Supervised, IsNeverReadyIfItCannotListenOrLoad) {
  const auto expect_failure = [&](std::vector<std::string> arguments, const std::string& cause) {
    arguments.insert(arguments.end(), {"--supervised", "systemd"});
    ChildProcess server = launch(arguments);
    EXPECT_EQ(server.wait(), 1);
    EXPECT_THAT(server.log(), HasSubstr(cause));
    EXPECT_EQ(take_report(), "STATUS=Loading the data");
    EXPECT_EQ(take_report(), "");
  };
  expect_failure({"--unixsocket", data_.path_of("missing/socket")}, "cannot listen");
  data_.write("dump.rdb", "not a snapshot");
  expect_failure({}, "dump.rdb");
}

TEST_F(Supervised, ARefusedShutdownIsNotReported) {
  ChildProcess server = launch({"--supervised", "systemd"});
  await_readiness();
  std::filesystem::create_directory(data_.path_of("dump.rdb"));
  RespClient client = connect();
  EXPECT_TRUE(client.call({"SHUTDOWN"}).is_error());
  EXPECT_EQ(take_report(), "");
  client.send(encode_request({"SHUTDOWN", "NOSAVE"}));
  EXPECT_THAT(await_report(), StartsWith("STOPPING=1\n"));
  EXPECT_EQ(server.wait(), 0);
}

TEST_F(Supervised, DoesNotDetach) {
  const ChildProcess server = launch({"--supervised", "auto", "--daemonize", "yes"});
  await_readiness();
  RespClient client = connect();
  EXPECT_EQ(info_field(client.call({"INFO"}), "process_id"), std::to_string(server.pid()));
  client.send(encode_request({"SHUTDOWN"}));  // A daemon would outlive the test.
  EXPECT_EQ(client.receive_until_closed(), "");
}

TEST_F(Supervised, ReportsNothingUnlessAsked) {
  ChildProcess server = launch({});
  ASSERT_TRUE(eventually([&] { return answers(port_.port()); }));
  server.signal(SIGTERM);
  EXPECT_EQ(server.wait(), 0);
  EXPECT_EQ(take_report(), "");
}

TEST_F(Supervised, ServesWithoutSystemdAndWarnsIfItWasExpected) {
  for (const std::string mode : {"systemd", "auto"}) {
    const ChildProcess server = launch_with("--unset=NOTIFY_SOCKET", {"--supervised", mode});
    ASSERT_TRUE(eventually([&] { return answers(port_.port()); }));
    EXPECT_EQ(server.log().contains("systemd is not listening"), mode == "systemd");
  }
}

TEST_F(Supervised, UpstartIsRefused) {
  ChildProcess check = launch({"--supervised", "upstart", "--check-config"});
  EXPECT_EQ(check.wait(), 1);
  EXPECT_THAT(check.log(), HasSubstr("supervised: not supported"));
}

}  // namespace
}  // namespace mayfly::test
