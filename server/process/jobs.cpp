#include "server/process/jobs.hpp"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "server/disk.hpp"

namespace mayfly {
namespace {

bool is_ready(const std::shared_future<void>& result) {
  return result.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

class Thread final : public Job {
 public:
  explicit Thread(std::shared_future<void> result) : result_(std::move(result)) {}

  bool is_done() override { return is_ready(result_); }
  void finish() override { result_.get(); }

 private:
  std::shared_future<void> result_;
};

class Unstarted final : public Job {
 public:
  Unstarted(std::string_view what, int error_number)
      : error_(fmt::format("cannot start a {}: {}", what, std::strerror(error_number)),
               error_number) {}

  bool is_done() override { return true; }
  void finish() override { throw DiskError(error_); }

 private:
  DiskError error_;
};

// Its exit status is the errno of what went wrong.
class Child final : public Job {
 public:
  explicit Child(pid_t id) : id_(id) {}
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() override {
    if (!status_) kill(id_, SIGKILL);
    collect(0);
  }

  bool is_done() override { return collect(WNOHANG); }

  void finish() override {
    collect(0);
    if (WIFSIGNALED(*status_)) {
      throw DiskError(fmt::format("the child process died of signal {}", WTERMSIG(*status_)),
                      EINTR);
    }
    if (const int error_number = WEXITSTATUS(*status_); error_number != 0) {
      throw DiskError(std::strerror(error_number), error_number);
    }
  }

 private:
  bool collect(int options) {
    while (!status_) {
      int status = 0;
      const pid_t found = waitpid(id_, &status, options);
      if (found == 0) return false;
      if (found == id_) status_ = status;
      if (found < 0 && errno != EINTR) status_ = W_EXITCODE(errno, 0);
    }
    return true;
  }

  pid_t id_;
  std::optional<int> status_;
};

// It must not keep the port, a client or a lock from its parent's successor, nor outlive its
// parent.
int run_as_child(const std::function<void()>& work, pid_t parent, int kept_descriptor) {
  constexpr int kFirstOther = STDERR_FILENO + 1;
  for (int descriptor = kFirstOther; descriptor < kept_descriptor; ++descriptor) close(descriptor);
  closefrom(std::max(kFirstOther, kept_descriptor + 1));
  std::signal(SIGTERM, SIG_DFL);
  std::signal(SIGINT, SIG_DFL);
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent) return ESRCH;
  try {
    work();
    return 0;
  } catch (const DiskError& error) {
    return error.error_number();
  } catch (const std::bad_alloc&) {
    return ENOMEM;
  }
}

}  // namespace

std::unique_ptr<Job> HelperThreads::start(std::function<void()> work) try {
  std::erase_if(running_, is_ready);
  const auto result = std::async(std::launch::async, [work = std::move(work)]() mutable {
                        std::exchange(work, nullptr)();  // So that it lets go of its files.
                      }).share();
  return std::make_unique<Thread>(running_.emplace_back(result));
} catch (const std::system_error& error) {
  return std::make_unique<Unstarted>("thread", error.code().value());
}

std::unique_ptr<Job> fork_child(const std::function<void()>& work, int kept_descriptor) {
  const pid_t parent = getpid();
  const pid_t id = fork();
  if (id == 0) _exit(run_as_child(work, parent, kept_descriptor));
  if (id < 0) return std::make_unique<Unstarted>("child process", errno);
  return std::make_unique<Child>(id);
}

std::pair<std::unique_ptr<Job>, int> fork_streaming_child(const StreamingChild::Work& work) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    return {std::make_unique<Unstarted>("child process", errno), -1};
  }
  const auto write_all = [&](std::string_view bytes) {
    while (!bytes.empty()) {
      const ssize_t count = write(ends[1], bytes.data(), bytes.size());
      if (count < 0 && errno != EINTR) throw DiskError("cannot write to the parent", errno);
      bytes.remove_prefix(std::max<ssize_t>(count, 0));
    }
  };
  std::unique_ptr<Job> job = fork_child([&] { work(write_all); }, ends[1]);
  close(ends[1]);
  return {std::move(job), ends[0]};
}

}  // namespace mayfly
