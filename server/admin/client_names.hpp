#pragma once

#include <algorithm>
#include <string_view>

#include "server/dispatch/command_error.hpp"

namespace mayfly {

// What a client calls itself has to stay one word of one line of CLIENT LIST.
inline void check_client_label(std::string_view label, std::string_view what = "Client names") {
  if (std::ranges::any_of(label, [](char c) { return c < '!' || c > '~'; })) {
    fail("ERR {} cannot contain spaces, newlines or special characters.", what);
  }
}

}  // namespace mayfly
