#include "differential/server_pair.hpp"

#include <algorithm>
#include <stdexcept>

namespace mayfly::test {

std::vector<std::string> command_names(RespClient& client) {
  const RespValue list = client.call({"COMMAND", "LIST"});
  if (list.elements.empty()) throw std::runtime_error("COMMAND LIST gave " + render(list));
  std::vector<std::string> names;
  names.reserve(list.elements.size());
  for (const RespValue& name : list.elements) names.push_back(name.text);
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace mayfly::test
