#include <csignal>
#include <filesystem>

#include "integration/server_test.hpp"

namespace mayfly::test {
namespace {

class Process : public ServerTest {
 protected:
  // Runs the binary to its end. Returns what it printed, after a line with its exit status.
  static std::string run(std::vector<std::string> arguments) {
    ChildProcess process(mayfly_binary(), std::move(arguments));
    const int status = process.wait();
    return "exit " + std::to_string(status) + "\n" + process.log();
  }

  // The same, for arguments with which it might serve: it would do so on `port` of the loopback.
  static std::string run_on(const std::string& port, std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"--port", port, "--bind", "127.0.0.1", "--save", ""});
    return run(std::move(arguments));
  }

  ScratchDirectory files_;
  ReservedPort spare_;
  const std::string spare_port_ = std::to_string(spare_.port());
  const std::string pidfile_ = files_.path_of("mayfly.pid");
};

TEST_F(Process, SignalsStopItCleanly) {
  for (const int signal : {SIGTERM, SIGINT}) {
    start({"--pidfile", pidfile_});
    EXPECT_EQ(read_file(pidfile_), std::to_string(server().pid()) + "\n");
    RespClient client = server().connect();
    client.call({"PING"});
    server().signal(signal);
    EXPECT_EQ(client.receive_until_closed(), "");
    EXPECT_EQ(server().wait(), 0);
    EXPECT_FALSE(std::filesystem::exists(pidfile_));
  }
}

TEST_F(Process, ShutdownStopsItWithoutAReply) {
  start();
  RespClient client = server().connect();
  client.send(encode_request({"SHUTDOWN", "NOSAVE"}));
  EXPECT_EQ(client.receive_until_closed(), "");
  EXPECT_EQ(server().wait(), 0);
}

TEST_F(Process, DaemonizeLeavesAServerInItsOwnSession) {
  const std::string output =
      run_on(spare_port_, {"--daemonize", "yes", "--pidfile", pidfile_, "--dir", files_.path()});
  EXPECT_TRUE(output.starts_with("exit 0")) << output;
  ASSERT_TRUE(eventually([&] { return read_file(pidfile_).ends_with('\n'); }));
  // Nothing may return early from here on: the daemon does not die with this process.
  const pid_t daemon = std::stoi(read_file(pidfile_));
  EXPECT_TRUE(eventually([&] { return answers(spare_.port()); }));
  EXPECT_NE(::getsid(daemon), ::getsid(0));
  EXPECT_EQ(::kill(daemon, SIGTERM), 0);
  EXPECT_TRUE(eventually([&] { return !std::filesystem::exists(pidfile_); }));
}

TEST_F(Process, LogsToStandardOutputOrTheLogfile) {
  start();
  const auto names_the_port = [&](const std::string& log) {
    return log.contains(std::to_string(server().port()));
  };
  EXPECT_TRUE(eventually([&] { return names_the_port(server().log()); }));

  const std::string logfile = files_.write("mayfly.log", "an earlier run\n");
  start({"--logfile", logfile});
  EXPECT_TRUE(eventually([&] { return names_the_port(read_file(logfile)); }));
  EXPECT_TRUE(read_file(logfile).starts_with("an earlier run\n"));
  EXPECT_EQ(server().log(), "");
}

TEST_F(Process, CommandLineBeatsTheFile) {
  start({files_.write("mayfly.conf", "hz 20\ntimeout 300\n"), "--hz", "30"});
  EXPECT_EQ(ask({"CONFIG", "GET", "hz"}), R"(*["hz", "30"])");
  EXPECT_EQ(ask({"CONFIG", "GET", "timeout"}), R"(*["timeout", "300"])");
}

TEST_F(Process, BadConfigurationExitsNamingThePlace) {
  const std::string file = files_.write("bad.conf", "hz 10\nmaxclinets 5\n");
  const std::string output = run_on(spare_port_, {file});
  EXPECT_TRUE(output.starts_with("exit 1\n")) << output;
  EXPECT_TRUE(output.contains(file + ":2:") && output.contains("maxclients")) << output;

  const std::string missing = run_on(spare_port_, {files_.path_of("missing.conf")});
  EXPECT_TRUE(missing.starts_with("exit 1\n") && missing.contains("missing.conf")) << missing;
}

TEST_F(Process, TakenPortExitsNamingIt) {
  start();
  const std::string port = std::to_string(server().port());
  const std::string output = run_on(port, {});
  EXPECT_TRUE(output.starts_with("exit 1\n") && output.contains(port)) << output;
}

TEST_F(Process, CheckConfigJudgesAFileWithoutServing) {
  const std::string good = files_.write("good.conf", "hz 20\n");
  EXPECT_TRUE(run_on(spare_port_, {good, "--check-config"}).starts_with("exit 0\n"));
  const std::string output =
      run_on(spare_port_, {files_.write("bad.conf", "hz fast\n"), "--check-config"});
  EXPECT_TRUE(output.starts_with("exit 1\n") && output.contains("bad.conf:1:")) << output;
}

TEST_F(Process, VersionAndHelpPrintAndExit) {
  start();
  const std::string version = run({"--version"});
  EXPECT_TRUE(version.starts_with("exit 0\n")) << version;
  EXPECT_TRUE(version.contains(info_field(call({"INFO"}), "mayfly_version"))) << version;
  const std::string help = run({"--help"});
  EXPECT_TRUE(help.starts_with("exit 0\n") && help.contains("--check-config")) << help;
}

TEST_F(Process, ConfigSetPortMovesTheListenerAndKeepsClients) {
  start();
  ASSERT_EQ(ask({"CONFIG", "SET", "port", spare_port_}), "+OK");
  EXPECT_TRUE(answers(spare_.port()));
  EXPECT_FALSE(answers(server().port()));
  EXPECT_EQ(statistic("tcp_port"), spare_.port());
}

TEST_F(Process, ConfigSetToATakenPortChangesNothing) {
  start();
  const ServerProcess other(mayfly_binary());
  EXPECT_TRUE(call({"CONFIG", "SET", "port", std::to_string(other.port())}).is_error());
  EXPECT_TRUE(answers(server().port()));
  EXPECT_EQ(statistic("tcp_port"), server().port());
}

TEST_F(Process, RewrittenConfigurationSurvivesARestart) {
  const std::string file = files_.write("mayfly.conf", "# Ours.\nhz 20\n");
  const std::string password = "a \"b\"\nport 1 #";
  start({file, "--dir", files_.path()});
  ASSERT_EQ(ask({"CONFIG", "SET", "hz", "77", "requirepass", password}), "+OK");
  ASSERT_EQ(ask({"CONFIG", "REWRITE"}), "+OK");
  EXPECT_TRUE(read_file(file).starts_with("# Ours.\nhz 77\n")) << read_file(file);

  start({file});
  EXPECT_EQ(ask({"AUTH", password}), "+OK");
  EXPECT_EQ(ask({"CONFIG", "GET", "hz"}), R"(*["hz", "77"])");
}

}  // namespace
}  // namespace mayfly::test
