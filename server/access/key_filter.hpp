#pragma once

#include <algorithm>
#include <vector>

#include "server/access/user.hpp"

namespace mayfly {

// The keys that a request may list: those that can be read through a selector which allows it.
class KeyFilter {
 public:
  KeyFilter(const User& user, const Command& command, Arguments arguments)
      : shows_all_(user.is_unrestricted() || user.reads_every_key(command, arguments)) {
    for (const Selector& selector : user.selectors()) {
      if (!shows_all_ && !selector.check(command, arguments)) selectors_.push_back(selector);
    }
  }

  bool shows_all() const { return shows_all_; }
  bool shows(std::string_view key) const {
    return shows_all_ || std::ranges::any_of(
                             selectors_, [&](const Selector& each) { return each.reads_key(key); });
  }

 private:
  bool shows_all_;
  std::vector<Selector> selectors_;
};

}  // namespace mayfly
