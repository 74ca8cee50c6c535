#pragma once

#include <sys/epoll.h>

#include <array>
#include <cstdint>
#include <span>

#include "support/descriptor.hpp"

namespace mayfly::bench {

// Sockets that are watched for input, level-triggered.
class SocketSet {
 public:
  // wait() reports the socket by its `tag`, in `data.u64`.
  void add(int socket, uint64_t tag) {
    epoll_event event{.events = EPOLLIN, .data = {.u64 = tag}};
    test::checked(::epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, socket, &event), "epoll_ctl");
  }

  // Empty on a timeout. Valid until the next call.
  std::span<const epoll_event> wait(int timeout_milliseconds) {
    const int count = ::epoll_wait(epoll_.get(), events_.data(), kMaxEvents, timeout_milliseconds);
    return std::span(events_).first(test::checked(count, "epoll_wait"));
  }

 private:
  static constexpr int kMaxEvents = 128;

  test::Descriptor epoll_{test::checked(::epoll_create1(EPOLL_CLOEXEC), "epoll_create1")};
  std::array<epoll_event, kMaxEvents> events_{};
};

}  // namespace mayfly::bench
