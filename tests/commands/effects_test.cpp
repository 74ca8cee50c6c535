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

class Replayed : public EffectsStream {
 protected:
  Replayed() {
    follower_.engine().keyspace.gate().set_hiding(Gate::Hider::Primary, true);
    inspector_.run("CLIENT NO-TOUCH ON");
  }

  void run_random_commands(int rounds, const std::function<void(const Request&)>& after_each) {
    for (int round = 0; round < rounds; ++round) {
      for (const Step& step : workload_.next(200)) {
        client().send(encode_request(step.request));
        if (client().state().blocked) advance(1s);
        ASSERT_EQ(client().receive().size(), 1) << render(step.request);
        after_each(step.request);
      }

      follower_.advance(clock.elapsed() - follower_.clock.elapsed());
      const std::string effects = take_effects();
      ASSERT_EQ(replayer_.apply(effects), effects.size());

      // Looking must not delete a dead key, since that could add to an expiry stream.
      engine().keyspace.gate().set_hiding(Gate::Hider::Pause, true);
      const auto difference = workload_.compare_data(
          [&](const Request& request) { return follower_.run_request(request); },
          [&](const Request& request) { return inspector_.run_request(request); }, 0ms);
      engine().keyspace.gate().set_hiding(Gate::Hider::Pause, false);
      ASSERT_FALSE(difference) << "round " << round << ": " << difference->description;
    }
  }

  Dice dice{7};

 private:
  TestEngine follower_;
  Replayer replayer_{follower_.engine().dispatcher, {}};
  TestClient& inspector_ = connect();
  Workload workload_{7, Dialect::Mayfly};
};

TEST_F(Replayed, EffectsNeedNoRulesAndEveryCommandKeepsToAMaximum) {
  run("CONFIG SET expire-rule \"*1 default-ttl 1h sliding jitter 50% max-ttl 2h;"
      " * max-ttl 2h stream 3 maxlen 5 with-value\"");
  run_random_commands(100, [&](const Request& request) {
    const Deadline latest = Deadline::at(clock.wall() + 2h);
    for (const Database& database : engine().keyspace.databases()) {
      database.table().for_each([&](const Entry& entry) {
        EXPECT_TRUE(entry.deadline() <= latest || entry.key() == "3") << render(request);
      });
    }
    advance(20s);
    if (dice.one_in(200)) tick();
  });
  EXPECT_GT(statistic("expire_rule_renewals"), 10);
  EXPECT_GT(statistic("expiry_stream_entries"), 10);
}

TEST_F(Replayed, EffectsRebuildTheData) {
  std::set<std::string_view> effective;
  uint64_t changes = 0;
  run_random_commands(300, [&](const Request& /*request*/) {
    if (std::exchange(changes, engine().keyspace.gate().change_count()) ==
        engine().keyspace.gate().change_count())
      return;
    effective.insert(client().state().last_command->name);
    // Lifetimes reach to 30 years, so this kills a few keys at a time.
    if (dice.one_in(40)) advance(std::chrono::hours(dice.below(24 * 200)));
    if (dice.one_in(100)) tick();
  });

  EXPECT_GT(statistic("expired_keys"), 10);
  for (const Command& command : engine().commands.all()) {
    if (command.group == Group::Scripting || command.name == "migrate") continue;
    EXPECT_EQ(command.has(kWrite), effective.contains(command.name)) << command.name;
  }
}

}  // namespace
}  // namespace mayfly::test
