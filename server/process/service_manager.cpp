#include "server/process/service_manager.hpp"

#include <systemd/sd-daemon.h>

#include <cstring>

#include <spdlog/spdlog.h>

#include "conf/config_error.hpp"

namespace mayfly {

ServiceManager::ServiceManager(Supervision supervision) : supervision_(supervision) {
  if (supervision == Supervision::Upstart) {
    throw ConfigError("supervised: not supported: Mayfly reports to systemd, but not to upstart");
  }
}

void ServiceManager::report_loading() {
  report("STATUS=Loading the data");
  if (supervision_ == Supervision::Systemd && !is_watching_) {
    spdlog::warn("systemd is not listening: `supervised systemd` needs a unit with Type=notify");
  }
}

void ServiceManager::report_ready() {
  report("READY=1\nSTATUS=Ready to accept connections");
}

void ServiceManager::report_stopping() {
  report("STOPPING=1\nSTATUS=Stopping");
}

void ServiceManager::report(const char* state) {
  if (supervision_ == Supervision::No) return;
  const int outcome = sd_notify(0, state);  // Zero if the environment names no socket.
  if (outcome < 0) spdlog::warn("Cannot report to systemd: {}", std::strerror(-outcome));
  is_watching_ = outcome > 0;
}

}  // namespace mayfly
