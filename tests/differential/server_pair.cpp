#include "differential/server_pair.hpp"

#include <algorithm>
#include <regex>
#include <stdexcept>

namespace mayfly::test {

std::vector<std::string> command_names(RespClient& client) {
  const RespValue list = client.call({"COMMAND", "LIST"});
  if (list.elements.empty()) throw std::runtime_error("COMMAND LIST gave " + render(list));
  std::vector<std::string> names;
  names.reserve(list.elements.size());
  const std::regex own(R"([sz](p?expire(at|time)?|p?ttl|persist)|expiry(\|.*)?)");
  for (const RespValue& name : list.elements) {
    if (!std::regex_match(name.text, own)) names.push_back(name.text);
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace mayfly::test
