#include "server/process/logging.hpp"

#include <cstring>
#include <filesystem>
#include <fstream>

#include <spdlog/details/null_mutex.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "conf/config_error.hpp"
#include "protocol/words.hpp"

namespace mayfly {
namespace {

// Opens the file for each line, as Redis does, so that logrotate needs to send no signal.
class ReopeningSink final : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
 public:
  explicit ReopeningSink(const std::string& path) : path_(std::filesystem::absolute(path)) {
    if (!open()) {
      throw ConfigError(
          fmt::format("cannot open the log file {}: {}", quote(path), std::strerror(errno)));
    }
  }

 private:
  std::ofstream open() const { return {path_, std::ios::app}; }

  void sink_it_(const spdlog::details::log_msg& message) override {
    spdlog::memory_buf_t line;
    formatter_->format(message, line);
    open().write(line.data(), static_cast<std::streamsize>(line.size()));
  }

  void flush_() override {}

  std::filesystem::path path_;
};

spdlog::level::level_enum spdlog_level(LogLevel level) {
  switch (level) {
    case LogLevel::Debug: return spdlog::level::trace;
    case LogLevel::Verbose: return spdlog::level::debug;
    case LogLevel::Notice: return spdlog::level::info;
    case LogLevel::Warning: return spdlog::level::warn;
    case LogLevel::Nothing: break;
  }
  return spdlog::level::off;
}

}  // namespace

void start_logging(const Settings& settings) {
  spdlog::sink_ptr sink = std::make_shared<spdlog::sinks::stdout_sink_st>();
  if (!settings.logfile.empty()) sink = std::make_shared<ReopeningSink>(settings.logfile);
  spdlog::set_default_logger(std::make_shared<spdlog::logger>("mayfly", std::move(sink)));
  spdlog::set_pattern("%Y-%m-%d %H:%M:%S.%e %l: %v");
  set_log_level(settings.loglevel);
}

void set_log_level(LogLevel level) {
  spdlog::set_level(spdlog_level(level));
}

}  // namespace mayfly
