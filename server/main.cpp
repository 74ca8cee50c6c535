#include <cstdlib>
#include <exception>
#include <iostream>

#include <spdlog/spdlog.h>

#include "conf/command_line.hpp"
#include "server/process/process.hpp"

int main(int argc, char** argv) {
  mayfly::Configuration configuration;
  const mayfly::Checks checks{mayfly::rehearse, mayfly::inspect_data};
  if (const auto status = configure(configuration, argc, argv, checks)) return *status;

  try {
    prepare_process(configuration);
    mayfly::Process(configuration).run();
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::cerr << "mayfly-server: " << error.what() << '\n';
    if (!configuration.settings().logfile.empty()) spdlog::critical("{}", error.what());
    return EXIT_FAILURE;
  }
}
