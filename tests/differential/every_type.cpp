#include "differential/every_type.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "protocol/ascii.hpp"

namespace mayfly::test {
namespace {

constexpr const char* kLibrary =
    "#!lua name=kept\nredis.register_function('seven', function() return 7 end)";

// What random commands seldom leave behind: every width of number, and sizes at the limits of
// forms.
std::vector<Request> awkward_data(bool for_old_redis) {
  std::vector<Request> requests{{"SELECT", "1"}, {"FUNCTION", "LOAD", "REPLACE", kLibrary}};
  std::vector<std::string> items;
  for (const int bits : {0, 3, 6, 7, 11, 12, 14, 15, 22, 23, 30, 31, 62}) {
    for (const int sign : {1, -1}) items.push_back(std::to_string(sign * (int64_t{1} << bits)));
  }
  for (const std::string& number : items)
    requests.push_back({"SADD", "numbers" + std::to_string(number.size() / 5), number});
  for (const size_t size : {0, 63, 64, 122, 123, 253, 254, 4095, 4096, 16377, 16379}) {
    items.emplace_back(size, 'x');
  }
  // Redis 6 and 8 disagree on how a listpack ends items of these sizes, and the later one crashes.
  if (!for_old_redis)
    items.insert(items.end(), {std::string(16378, 'x'), std::string(2097146, 'x')});
  for (const std::string& item : items) {
    const std::string size = item.size() < 64 ? "small" : "large";
    requests.insert(requests.end(),
                    {{"RPUSH", "list", item},
                     {"SADD", size + " set", item},
                     {"HSET", size + " hash", item, item},
                     {"ZADD", size + " zset", fmt::format("{}.1", item.size()), item},
                     {"XADD", "stream", fmt::format("{}-5", requests.size()), item, item, "f", "v"},
                     {"SET", "string " + item.substr(0, 100), item, "EX", "1000"}});
  }
  for (const char* hash : {"small hash", "large hash"}) {
    requests.push_back({"HSET", hash, "timed", "v"});
    requests.push_back({"HPEXPIREAT", hash, "50000000000000", "FIELDS", "1", "timed"});
  }
  requests.insert(requests.end(),
                  {{"XGROUP", "CREATE", "stream", "g", "0"},
                   {"XREADGROUP", "GROUP", "g", "c", "COUNT", "5", "STREAMS", "stream", ">"},
                   {"XDEL", "stream", "34-5"},
                   {"XNACK", "stream", "g", "FAIL", "IDS", "1", "28-5"}});
  return requests;
}

// The other servers round the workload's shortest timeouts down to for ever, and some of its
// scripts and extreme counts crash Redis 6.
bool suits_every_server(const Request& request) {
  if (lowercase(request[0]) == "xreadgroup") {  // They do not pass on the counts of a second read.
    const bool reads_one_stream = request.size() > 3 && lowercase(request.end()[-3]) == "streams";
    if (!reads_one_stream || request.back() != ">") return false;
  }
  return std::ranges::none_of(request, [](const std::string& word) {
    const std::string name = lowercase(word);
    return name.starts_with("bl") || name.starts_with("br") || name.starts_with("bz") ||
           name.starts_with("eval") || name.ends_with("randmember") || name == "hrandfield";
  });
}

}  // namespace

void EveryType::write_to(RespClient& client) {
  std::vector<Request> requests;
  for (Step& step : workload_.next(3000)) {
    if (suits_every_server(step.request)) requests.push_back(std::move(step.request));
  }
  client.pipeline(requests);
  client.pipeline(awkward_data(for_old_redis_));
}

testing::AssertionResult EveryType::agree(const ServerProcess& actual,
                                          const ServerProcess& expected) const {
  RespClient first = actual.connect();
  RespClient second = expected.connect();
  const Request list{"FUNCTION", "LIST", "LIBRARYNAME", "kept"};
  if (first.call(list).elements.size() != second.call(list).elements.size()) {
    return testing::AssertionFailure() << "the function is lost";
  }
  const auto difference = workload_.compare_data(
      [&](const Request& request) { return first.call(request); },
      [&](const Request& request) { return second.call(request); }, std::chrono::seconds(5));
  return difference ? testing::AssertionFailure() << difference->description
                    : testing::AssertionSuccess();
}

}  // namespace mayfly::test
