#pragma once

#include <sys/types.h>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "support/scratch_directory.hpp"

namespace mayfly::test {

// A program that runs in a scratch directory of its own, with its output captured. It is killed
// on destruction, and when the thread that started it dies.
class ChildProcess {
 public:
  ChildProcess(const std::string& binary, std::vector<std::string> arguments);
  ~ChildProcess();

  pid_t pid() const { return pid_; }
  const ScratchDirectory& directory() const { return directory_; }

  // Standard output and standard error so far.
  std::string log() const;
  std::size_t resident_bytes() const;

  // Does nothing once the exit status has been collected, since the pid is then free for reuse.
  void signal(int number) const;

  // As a shell reports it, so 128 plus the number of a fatal signal. Empty while the program runs.
  std::optional<int> exit_status();

  // Returns the exit status. Throws if the program keeps running.
  int wait();

 private:
  ScratchDirectory directory_;
  pid_t pid_ = 0;
  std::optional<int> exit_status_;
};

}  // namespace mayfly::test
