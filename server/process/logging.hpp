#pragma once

#include "conf/settings.hpp"

namespace mayfly {

// Sends spdlog's output to `logfile` or standard output. Throws ConfigError if it cannot write
// there.
void start_logging(const Settings& settings);

void set_log_level(LogLevel level);

}  // namespace mayfly
