#pragma once

#include "conf/settings.hpp"

namespace mayfly {

// Tells systemd how far the server has come, if `supervised` asks for that.
class ServiceManager {
 public:
  // Throws ConfigError for a manager that Mayfly cannot talk to.
  explicit ServiceManager(Supervision supervision);

  // Whether systemd took the last report. It then follows this process, which must not detach.
  bool is_watching() const { return is_watching_; }

  void report_loading();
  void report_ready();

  // systemd never takes this back, so it must wait until the shutdown can no longer be refused.
  void report_stopping();

 private:
  void report(const char* state);

  Supervision supervision_;
  bool is_watching_ = false;
};

}  // namespace mayfly
