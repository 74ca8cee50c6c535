#pragma once

#include <memory>

#include "bench/commands/subjects.hpp"
#include "bench/load_generator.hpp"
#include "support/server_process.hpp"

namespace mayfly::bench {

// Keeps one subject, in one shape, on a server, and turns its trials into loads.
class Specimen {
 public:
  // `sink_port` is that of a server to which keys may be sent.
  Specimen(const test::ServerProcess& server, uint16_t sink_port, const Subject& subject,
           Shape shape)
      : server_(server), sink_port_(sink_port), subject_(subject), shape_(shape) {}

  // Makes the data anew if it has changed, and connects the trial's clients.
  LoadGenerator prepare(const Trial& trial);

  // How many requests the data is good for.
  uint64_t most_passes(const Trial& trial) const;

 private:
  void build();
  void send(const std::string& request, uint64_t items) const;
  std::string expand(std::string request) const;
  std::string changes() const;

  const test::ServerProcess& server_;
  uint16_t sink_port_;
  const Subject& subject_;
  Shape shape_;
  std::string changes_when_built_;
};

}  // namespace mayfly::bench
