#pragma once

#include "server/host.hpp"

namespace mayfly {

// As Host::converse().
std::unique_ptr<Conversation> open_conversation(const std::string& host, const std::string& port,
                                                std::chrono::milliseconds patience);

}  // namespace mayfly
