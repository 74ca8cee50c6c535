#include "support/child_process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdio>
#include <filesystem>
#include <stdexcept>

#include "support/descriptor.hpp"
#include "support/eventually.hpp"

namespace mayfly::test {
namespace {

constexpr const char* kLogName = "output.log";

}  // namespace

ChildProcess::ChildProcess(const std::string& binary, std::vector<std::string> arguments) {
  std::string program = std::filesystem::absolute(binary);
  std::vector<char*> argv{program.data()};
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);

  const Descriptor output(checked(
      ::open(directory_.path_of(kLogName).c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600),
      "open"));
  const pid_t parent = ::getpid();
  pid_ = checked(::fork(), "fork");
  if (pid_ != 0) return;

  // A parent that died before the prctl sends no signal, hence the look at who the parent is now.
  if (::prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && ::getppid() == parent &&
      ::dup2(output.get(), STDOUT_FILENO) >= 0 && ::dup2(output.get(), STDERR_FILENO) >= 0 &&
      ::chdir(directory_.path().c_str()) == 0) {
    ::execv(program.c_str(), argv.data());
  }
  std::perror(program.c_str());
  ::_exit(127);
}

ChildProcess::~ChildProcess() {
  if (exit_status_) return;
  signal(SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

std::string ChildProcess::log() const {
  return read_file(directory_.path_of(kLogName));
}

std::size_t ChildProcess::resident_bytes() const {
  const std::string pages = read_file("/proc/" + std::to_string(pid_) + "/statm");
  return std::stoul(pages.substr(pages.find(' '))) * ::sysconf(_SC_PAGESIZE);
}

void ChildProcess::signal(int number) const {
  if (!exit_status_) ::kill(pid_, number);
}

std::optional<int> ChildProcess::exit_status() {
  int status = 0;
  if (!exit_status_ && checked(::waitpid(pid_, &status, WNOHANG), "waitpid") == pid_) {
    exit_status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return exit_status_;
}

int ChildProcess::wait() {
  if (!eventually([this] { return exit_status().has_value(); })) {
    throw std::runtime_error("the program did not exit:\n" + log());
  }
  return *exit_status_;
}

}  // namespace mayfly::test
