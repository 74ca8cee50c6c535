#include "server/process/process.hpp"

#include <sys/random.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>

#include <spdlog/spdlog.h>

#include "conf/version.hpp"
#include "protocol/words.hpp"
#include "server/net/conversation.hpp"
#include "server/process/heap.hpp"
#include "server/process/logging.hpp"

namespace mayfly {
namespace {

namespace fs = std::filesystem;

// Descriptors for everything that is not a client.
constexpr int64_t kReservedDescriptors = 32;

[[noreturn]] void throw_errno(std::string_view action) {
  throw ConfigError(fmt::format("cannot {}: {}", action, std::strerror(errno)));
}

Seeds random_seeds() {
  Seeds seeds;
  static_assert(sizeof seeds <= 256, "getentropy() gives no more");
  if (getentropy(&seeds, sizeof seeds) != 0) throw_errno("get random bytes");
  return seeds;
}

void enter_directory(const std::string& path) {
  if (chdir(path.c_str()) != 0) throw_errno("enter " + quote(path));
}

// Raises the limit on descriptors as far as allowed, and returns how many clients then fit.
int64_t make_room_for(int64_t clients) {
  const auto wanted = static_cast<rlim_t>(clients + kReservedDescriptors);
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  for (const rlim_t ceiling : {limit.rlim_max, std::max(wanted, limit.rlim_max)}) {
    const rlimit raised{std::min(wanted, ceiling), ceiling};
    if (raised.rlim_cur > limit.rlim_cur && setrlimit(RLIMIT_NOFILE, &raised) == 0) limit = raised;
  }
  return static_cast<int64_t>(std::min(wanted, limit.rlim_cur)) - kReservedDescriptors;
}

std::chrono::microseconds to_duration(const timeval& time) {
  return std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec);
}

}  // namespace

PidFile::PidFile(const std::string& path) {
  if (path.empty()) return;
  if (std::ofstream(path) << getpid() << '\n' << std::flush) {
    path_ = fs::absolute(path);
  } else {
    spdlog::warn("Cannot write the pid file {}: {}", quote(path), std::strerror(errno));
  }
}

PidFile::~PidFile() {
  if (!path_.empty()) unlink(path_.c_str());
}

void prepare_process(Configuration& configuration) {
  const Settings& settings = configuration.settings();
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGHUP, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);  // If it is inherited as ignored, no child's status can be had.
  enter_directory(settings.dir);
  start_logging(settings);
  spdlog::info("Mayfly {} is starting", mayfly_version());
  for (const std::string& warning : configuration.warnings()) spdlog::warn("{}", warning);

  const int64_t room = make_room_for(settings.maxclients);
  if (room < 1) throw ConfigError("the limit on open files (ulimit -n) leaves none for clients");
  if (room < settings.maxclients) {
    spdlog::warn("Lowering maxclients to {}, since the limit on open files (ulimit -n) is {}", room,
                 room + kReservedDescriptors);
    configuration.load_text(fmt::format("maxclients {}", room));
  }
}

void rehearse(Configuration& configuration) {
  enter_directory(configuration.settings().dir);
  const Process unstarted(configuration);
}

void inspect_data(Configuration& configuration) {
  enter_directory(configuration.settings().dir);
  fmt::print("{}", Process(configuration).check_data());
}

Process::Process(Configuration& configuration)
    : settings_(configuration.settings()),
      service_manager_(settings_.supervised),
      engine_(configuration, clock_, *this, random_seeds()),
      reactor_(engine_, settings_, clock_) {}

// Detaching comes last, so that whoever started the server hears of a failure to start.
void Process::run() {
  service_manager_.report_loading();
  reactor_.listen();
  engine_.persistence.start();
  for (Command& command : engine_.commands.all()) command.stats = {};  // The log's do not count.
  const bool detaches = settings_.daemonize && !service_manager_.is_watching();
  if (detaches && daemon(1, 0) != 0) throw_errno("detach from the terminal");
  pid_file_.emplace(settings_.pidfile);
  spdlog::info("Ready to accept connections");
  service_manager_.report_ready();
  reactor_.run();
  service_manager_.report_stopping();
  spdlog::info("Mayfly has stopped");
}

Host::Identity Process::identity() const {
  utsname system{};
  uname(&system);
  std::error_code ignored;
  return {getpid(), fs::read_symlink("/proc/self/exe", ignored),
          fmt::format("{} {} {}", system.sysname, system.release, system.machine)};
}

Host::Usage Process::usage() const {
  const auto page_bytes = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  size_t mapped_pages = 0;
  size_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  rusage times{};
  getrusage(RUSAGE_SELF, &times);
  return {resident_pages * page_bytes, sysconf(_SC_PHYS_PAGES) * page_bytes,
          to_duration(times.ru_utime), to_duration(times.ru_stime)};
}

size_t Process::heap_bytes() const {
  return allocated_heap_bytes();
}

void Process::trim_heap() {
  return_free_heap_pages();
}

void Process::apply_settings(const Settings& previous) {
  set_log_level(settings_.loglevel);
  if (settings_.dir != previous.dir) enter_directory(settings_.dir);
  if (settings_.maxclients > previous.maxclients) {
    if (const int64_t room = make_room_for(settings_.maxclients); room < settings_.maxclients) {
      throw ConfigError(fmt::format(
          "The operating system is not able to handle the specified number of clients, try with {}",
          room));
    }
  }
  reactor_.apply_settings(previous);
}

std::unique_ptr<Job> Process::start_thread(std::function<void()> work) {
  return threads_.start(std::move(work));
}

std::unique_ptr<Job> Process::start_child(const std::function<void()>& work) {
  return fork_child(work);
}

StreamingChild Process::start_streaming_child(const StreamingChild::Work& work) {
  auto [job, descriptor] = fork_streaming_child(work);
  return {std::move(job), descriptor >= 0 ? reactor_.link_to(descriptor) : nullptr};
}

std::unique_ptr<Link> Process::connect(const std::string& host, const std::string& port) {
  return reactor_.connect(*this, host, port);
}

std::unique_ptr<Conversation> Process::converse(const std::string& host, const std::string& port,
                                                std::chrono::milliseconds patience) {
  return open_conversation(host, port, patience);
}

// A script that never ends cannot be waited for, or unwound safely, and a load need not be.
void Process::serve_others() {
  if (reactor_.serve_others()) return;
  service_manager_.report_stopping();
  spdlog::warn("Mayfly has stopped in the middle of a script or a load");
  pid_file_.reset();
  std::quick_exit(EXIT_SUCCESS);
}

void Process::request_shutdown() {
  reactor_.stop();
}

}  // namespace mayfly
