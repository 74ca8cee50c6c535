#pragma once

#include "conf/configuration.hpp"
#include "server/engine.hpp"
#include "server/host.hpp"
#include "server/net/reactor.hpp"
#include "server/process/jobs.hpp"
#include "server/process/service_manager.hpp"
#include "server/process/system_disk.hpp"

namespace mayfly {

// Exists for as long as the server runs.
class PidFile {
 public:
  explicit PidFile(const std::string& path);
  PidFile(const PidFile&) = delete;
  PidFile& operator=(const PidFile&) = delete;
  ~PidFile();

 private:
  std::string path_;
};

// The engine in its real surroundings: this process, the system's clock and the network.
class Process final : private Host {
 public:
  // Builds the server, with its users and certificates, or throws ConfigError.
  explicit Process(Configuration& configuration);

  // Listens, loads the data, and serves until told to stop. Throws if it cannot start.
  void run();

  std::string check_data() { return engine_.persistence.check(); }

 private:
  Identity identity() const override;
  Usage usage() const override;
  size_t heap_bytes() const override;
  void trim_heap() override;
  void apply_settings(const Settings& previous) override;
  Disk& disk() override { return disk_; }
  std::unique_ptr<Job> start_thread(std::function<void()> work) override;
  std::unique_ptr<Job> start_child(const std::function<void()>& work) override;
  StreamingChild start_streaming_child(const StreamingChild::Work& work) override;
  std::unique_ptr<Link> connect(const std::string& host, const std::string& port) override;
  std::unique_ptr<Conversation> converse(const std::string& host, const std::string& port,
                                         std::chrono::milliseconds patience) override;
  void serve_others() override;
  void request_shutdown() override;

  const Settings& settings_;
  ServiceManager service_manager_;
  SystemClock clock_;
  SystemDisk disk_;
  HelperThreads threads_;
  Engine engine_;
  Reactor reactor_;
  std::optional<PidFile> pid_file_;
};

// For --check-config: throws the ConfigError that building the server would.
void rehearse(Configuration& configuration);

// For --check-data: prints a report on the files, or throws the error that loading them would.
void inspect_data(Configuration& configuration);

// Enters the working directory, starts the log and makes room for `maxclients` connections, or
// lowers it. Throws ConfigError.
void prepare_process(Configuration& configuration);

}  // namespace mayfly
