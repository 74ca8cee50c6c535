// Sends the same random commands to Mayfly and to Redis, and compares the replies and the data.
// MAYFLY_SEED picks another run, and MAYFLY_STEPS sets how many commands each test sends.

#include <algorithm>
#include <deque>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "differential/server_pair.hpp"
#include "protocol/ascii.hpp"
#include "support/environment.hpp"
#include "support/workload/workload.hpp"

namespace mayfly::test {
namespace {

using std::chrono::milliseconds;

// The latest requests with Redis's replies, to explain a failure.
class History {
 public:
  void record(Request request, RespValue reply) {
    if (entries_.size() == kKept) entries_.pop_front();
    entries_.emplace_back(std::move(request), std::move(reply));
  }

  // The last requests that named any of `words`, or changed which database a key is looked up in.
  std::string concerning(const Request& words) const {
    std::string lines;
    std::size_t shown = 0;
    for (auto entry = entries_.rbegin(); entry != entries_.rend() && shown < kShown; ++entry) {
      const auto& [request, reply] = *entry;
      const bool related = std::find_first_of(request.begin() + 1, request.end(), words.begin(),
                                              words.end()) != request.end();
      if (!related && !affects_all_keys(request.front())) continue;
      lines.insert(0, fmt::format("\n  {}  ->  {}", render(request), render(reply)));
      ++shown;
    }
    return "\nearlier:" + lines;
  }

 private:
  static constexpr std::size_t kKept = 2000;
  static constexpr std::size_t kShown = 15;

  static bool affects_all_keys(const std::string& command) {
    const std::string name = lowercase(command);
    return name == "select" || name == "swapdb" || name.starts_with("flush");
  }

  std::deque<std::pair<Request, RespValue>> entries_;
};

struct Mode {
  int protocol;
  std::size_t depth;
  std::size_t steps;
};

class RandomCommands : public testing::TestWithParam<Mode> {
 protected:
  testing::AssertionResult replies_agree(const std::vector<Step>& steps) {
    std::vector<Request> requests;
    requests.reserve(steps.size());
    for (const Step& step : steps) requests.push_back(step.request);

    // Servers read the wall clock, in whole milliseconds.
    const auto start = std::chrono::system_clock::now();
    const std::vector<RespValue> actual = servers_.mayfly.pipeline(requests);
    std::vector<RespValue> expected = servers_.redis.pipeline(requests);
    const auto taken = std::chrono::abs(std::chrono::system_clock::now() - start);
    skew_ = std::max(skew_, std::chrono::ceil<milliseconds>(taken) + milliseconds(1));

    for (std::size_t i = 0; i < steps.size(); ++i) {
      if (!agree(steps[i].comparison, {actual[i], expected[i], skew_})) {
        return testing::AssertionFailure()
               << render(requests[i]) << "\n  Mayfly: " << actual[i]
               << "\n  Redis:  " << expected[i] << history_.concerning(keys_of(requests[i]));
      }
      history_.record(std::move(requests[i]), std::move(expected[i]));
    }
    return testing::AssertionSuccess();
  }

  // Uses connections of its own, which leaves the workload's database selected.
  testing::AssertionResult data_agree(RespClient& mayfly) {
    const auto difference = workload_.compare_data(
        [&](const Request& request) { return mayfly.call(request); },
        [this](const Request& request) { return redis_inspector_.call(request); }, skew_);
    if (!difference) return testing::AssertionSuccess();
    return testing::AssertionFailure()
           << difference->description << history_.concerning({difference->key});
  }

  // Starts another Mayfly from a copy of the log, and then has the first one begin a new log.
  testing::AssertionResult log_agrees() {
    if (!rewrite_ends(mayfly_inspector_)) return testing::AssertionFailure() << "a rewrite hangs";
    const ScratchDirectory copy;
    copy.copy_from(servers_.mayfly_server.directory().path());
    const ServerProcess restarted(mayfly_binary(), {"--dir", copy.path(), "--appendonly", "yes"});
    RespClient client = restarted.connect();
    mayfly_inspector_.call({"BGREWRITEAOF"});
    return data_agree(client) << "\nafter a restart from the log";
  }

  Request keys_of(Request request) {
    request.insert(request.begin(), {"COMMAND", "GETKEYS"});
    Request keys;
    for (const RespValue& key : redis_inspector_.call(request).elements) keys.push_back(key.text);
    return keys;
  }

  const std::uint64_t seed_ = setting("MAYFLY_SEED", 1);
  // Each mode takes a different walk.
  Workload workload_{seed_ * 1000 + GetParam().depth * 2 + GetParam().protocol};
  // Redis times out waits on ticks.
  ServerPair servers_{GetParam().protocol,
                      {"--hz", "500", "--appendonly", "yes", "--appendfsync", "no"}};
  RespClient mayfly_inspector_ = servers_.mayfly_server.connect();
  RespClient redis_inspector_ = servers_.redis_server.connect();
  History history_;
  milliseconds skew_{0};
};

TEST_P(RandomCommands, GiveTheSameRepliesAndData) {
  // The workload flushes now and then, which would hide old differences in the data.
  constexpr std::size_t kStepsBetweenInspections = 500;
  constexpr std::size_t kStepsBetweenRestarts = 2500;
  const std::size_t total = setting("MAYFLY_STEPS", GetParam().steps);
  SCOPED_TRACE(fmt::format("MAYFLY_SEED={} MAYFLY_STEPS={}", seed_, total));
  for (std::size_t done = 0; done < total; done += kStepsBetweenInspections) {
    for (std::size_t sent = 0; sent < kStepsBetweenInspections; sent += GetParam().depth) {
      ASSERT_TRUE(replies_agree(workload_.next(GetParam().depth)));
    }
    ASSERT_TRUE(data_agree(mayfly_inspector_));
    if (done % kStepsBetweenRestarts == 0) {
      ASSERT_TRUE(log_agrees());
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, RandomCommands,
                         testing::Values(Mode{2, 1, 10'000}, Mode{3, 1, 10'000},
                                         Mode{2, 100, 50'000}, Mode{3, 100, 50'000}),
                         [](const testing::TestParamInfo<Mode>& mode) {
                           return fmt::format("Resp{}Depth{}", mode.param.protocol,
                                              mode.param.depth);
                         });

}  // namespace
}  // namespace mayfly::test
