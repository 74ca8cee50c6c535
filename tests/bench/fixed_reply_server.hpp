#pragma once

#include <sys/types.h>

#include "support/server_process.hpp"

namespace mayfly::bench {

// The least that a server can do: a child process whose epoll loop answers every read with the
// reply to a GET. It shows what the kernel alone costs without pipelining.
class FixedReplyServer : public test::ReservedPort {
 public:
  FixedReplyServer();
  ~FixedReplyServer();

  pid_t pid() const { return pid_; }

 private:
  pid_t pid_;
};

}  // namespace mayfly::bench
