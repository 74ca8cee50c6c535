// Replays the effects of random commands into a second engine, which runs much later.
#include <set>

#include "commands/test_engine.hpp"
#include "server/dispatch/replayer.hpp"
#include "server/engine.hpp"
#include "support/workload/workload.hpp"

namespace mayfly::test {
namespace {

class EffectsStream : public EngineTest {
 protected:
  EffectsStream() { take_effects(); }

  std::string effects_of(std::string_view command) {
    take_effects();
    run(command);
    const std::string bytes = take_effects();
    std::string shown;
    for (std::string_view rest = bytes; !rest.empty();) {
      const RespValue effect = parse_reply(rest).value();
      for (const RespValue& word : effect.elements) shown += word.text + ' ';
      shown.back() = ';';
    }
    return shown;
  }
};

TEST_F(EffectsStream, HasAbsoluteDeadlinesAndNoConditions) {
  EXPECT_EQ(effects_of("SET k v NX EX 5"), "SELECT 0;SET k v PXAT 1800000005000;");
  EXPECT_EQ(effects_of("EXPIRE k 9 GT"), "PEXPIREAT k 1800000009000;");
  EXPECT_EQ(effects_of("SET k other NX"), "");
  EXPECT_EQ(effects_of("GET k"), "");
  EXPECT_EQ(effects_of("EXPIRE k -1"), "DEL k;");
}

TEST_F(EffectsStream, AnExpiryIsADeletionBeforeTheCommandThatFoundIt) {
  run("SET k 7 PX 1");
  advance(2ms);
  EXPECT_EQ(effects_of("INCR k"), "DEL k;INCR k;");
}

TEST_F(EffectsStream, ReplayingItRebuildsTheData) {
  TestEngine follower;
  Replayer replayer(follower.engine().dispatcher, {});
  TestClient& inspector = connect();
  follower.engine().keyspace.gate().set_hiding(Gate::Hider::Primary, true);
  Workload workload(7, Dialect::Mayfly);
  Dice dice(7);
  std::set<std::string_view> effective;

  for (int round = 0; round < 300; ++round) {
    for (const Step& step : workload.next(200)) {
      const uint64_t changes = engine().keyspace.gate().change_count();
      client().send(encode_request(step.request));
      if (client().state().blocked) advance(1s);
      ASSERT_EQ(client().receive().size(), 1) << render(step.request);
      if (engine().keyspace.gate().change_count() == changes) continue;
      effective.insert(client().state().last_command->name);
      // Lifetimes reach to 30 years, so this kills a few keys at a time.
      if (dice.one_in(40)) advance(std::chrono::hours(dice.below(24 * 200)));
      if (dice.one_in(100)) tick();
    }

    follower.advance(clock.elapsed() - follower.clock.elapsed());
    const std::string effects = take_effects();
    ASSERT_EQ(replayer.apply(effects), effects.size());

    const auto difference = workload.compare_data(
        [&](const Request& request) { return follower.run_request(request); },
        [&](const Request& request) { return inspector.run_request(request); }, 0ms);
    ASSERT_FALSE(difference) << "round " << round << ": " << difference->description;
  }

  EXPECT_GT(statistic("expired_keys"), 10);
  for (const Command& command : engine().commands.all()) {
    if (command.group == Group::Scripting || command.name == "migrate") continue;
    EXPECT_EQ(command.has(kWrite), effective.contains(command.name)) << command.name;
  }
}

}  // namespace
}  // namespace mayfly::test
