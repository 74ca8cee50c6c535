#include <deque>
#include <map>

#include <gtest/gtest.h>

#include "expire/expires_dict.hpp"
#include "expire/histogram.hpp"
#include "expire/sampled_cycle.hpp"
#include "expire/sweep.hpp"
#include "support/fake_clock.hpp"

namespace mayfly::test {
namespace {

using namespace std::chrono_literals;

constexpr WallTime kNow = FakeClock::kStart;

Deadline random_deadline(Random& random, WallTime from) {
  return Deadline::at(from + std::chrono::milliseconds(random.below(1000)));
}

TEST(Deadline, PassesAfterItsLastMillisecond) {
  EXPECT_FALSE(Deadline::at(kNow).has_passed(kNow));
  EXPECT_TRUE(Deadline::at(kNow).has_passed(kNow + 1ms));
  EXPECT_FALSE(Deadline::never().has_passed(WallTime::max()));
  EXPECT_TRUE(Deadline::at(WallTime::min()).has_passed(kNow));
}

TEST(Deadline, ReachesTheLargestTimeAndNoFurther) {
  const int64_t left = (WallTime::max() - kNow).count();
  const Deadline last = Deadline::after(kNow, left, 1ms).value();
  EXPECT_EQ(last.unix_milliseconds(), INT64_MAX);
  EXPECT_TRUE(last.is_set() && last < Deadline::never());
  EXPECT_TRUE(Deadline::after(kNow, left / 1000, 1s));

  EXPECT_FALSE(Deadline::after(kNow, left + 1, 1ms));
  for (const int64_t seconds : {left / 1000 + 1, INT64_MAX, INT64_MIN / 1000 - 1, INT64_MIN}) {
    EXPECT_FALSE(Deadline::after(kNow, seconds, 1s)) << seconds;
  }
}

testing::AssertionResult agrees(const SummaryTree& tree, const std::vector<Summary>& leaves,
                                Random& random) {
  Summary total;
  for (const Summary& leaf : leaves) total.include(leaf);
  if (tree.root().count != total.count || tree.root().earliest != total.earliest) {
    return testing::AssertionFailure() << "the root is wrong";
  }
  if (total.count == 0) return testing::AssertionSuccess();
  if (leaves[tree.earliest_leaf()].earliest != total.earliest) {
    return testing::AssertionFailure() << "another leaf is earlier";
  }
  uint64_t rank = random.below(total.count);
  const SummaryTree::Ranked found = tree.find_rank(rank);
  size_t leaf = 0;
  while (rank >= leaves[leaf].count) rank -= leaves[leaf++].count;
  return testing::AssertionResult(found.leaf == leaf && found.rank == rank) << "a rank is wrong";
}

TEST(SummaryTree, AgreesWithItsLeavesAtEveryHeight) {
  Random random(1);
  SummaryTree tree;
  std::vector<Summary> leaves;
  for (const size_t size : {1, 2, 16, 17, 256, 257, 3, 4097, 16, 1, 0, 300}) {
    for (size_t leaf = size; leaf < leaves.size(); ++leaf) tree.assign(leaf, {});
    tree.resize(size);
    leaves.resize(size);
    ASSERT_TRUE(agrees(tree, leaves, random)) << size;
    for (int step = 0; size > 0 && step < 200; ++step) {
      const size_t leaf = random.below(size);
      const Summary summary{random_deadline(random, kNow), random.below(4)};
      if (random.below(2) == 0) {
        tree.assign(leaf, leaves[leaf] = summary);
      } else {
        const int64_t change = leaves[leaf].count > 0 && random.below(2) == 0 ? -1 : 1;
        tree.adjust(leaf, change, summary.earliest);
        leaves[leaf].include({summary.earliest, static_cast<uint64_t>(change)});
      }
      ASSERT_TRUE(agrees(tree, leaves, random)) << size << " " << step;
    }
  }
}

// A table that is nothing but its deadlines, with an index of them.
class IndexedBuckets : public testing::Test {
 protected:
  static constexpr uint32_t kSegments = 40;
  static constexpr uint32_t kBuckets = 50;

  struct Swept {
    IndexedBuckets& test;

    void prefetch_bucket(Place /*place*/) const {}
    void prefetch_entries(Place /*place*/) const {}
    Summary reclaim(Place place) const {
      ++test.buckets_swept_;
      std::erase_if(test.at(place), [&](Deadline each) { return each.has_passed(test.now_); });
      Summary left;
      for (const Deadline deadline : test.at(place)) left.include({deadline, 1});
      return left;
    }
  };

  std::vector<Deadline>& at(Place place) { return table_[place.segment * kBuckets + place.bucket]; }

  void add(Place place, Deadline deadline) {
    at(place).push_back(deadline);
    dict_.add(place, kBuckets, deadline);
  }

  void sweep() {
    while (dict_.earliest().has_passed(now_)) dict_.sweep_some(now_, Swept{*this});
  }

  Summary summarise_table() const {
    Summary total;
    for (const std::vector<Deadline>& bucket : table_) {
      for (const Deadline deadline : bucket) total.include({deadline, 1});
    }
    return total;
  }

  void change_at_random() {
    const Place place{static_cast<uint32_t>(random_.below(kSegments)),
                      static_cast<uint32_t>(random_.below(kBuckets))};
    const Deadline deadline = random_deadline(random_, now_);
    if (at(place).empty() || random_.below(2) == 0) return add(place, deadline);
    if (random_.below(2) == 0) {
      at(place).pop_back();
      return dict_.remove(place);
    }
    if (deadline < std::exchange(at(place).back(), deadline)) dict_.bring_forward(place, deadline);
  }

  Random random_{2};
  WallTime now_ = kNow;
  std::array<std::vector<Deadline>, size_t{kSegments} * kBuckets> table_;
  ExpiresDict dict_;
  int buckets_swept_ = 0;
};

TEST_F(IndexedBuckets, TheIndexFollowsRandomChangesAndLeadsToAllThatIsDue) {
  for (int round = 0; round < 300; ++round) {
    for (int change = 0; change < 50; ++change) change_at_random();
    ASSERT_TRUE(dict_.earliest() <= summarise_table().earliest);
    const ExpiresDict::Draw draw = dict_.draw(random_);
    ASSERT_LT(draw.rank, at(draw.place).size());

    now_ += std::chrono::milliseconds(random_.below(60));
    sweep();
    ASSERT_FALSE(summarise_table().earliest.has_passed(now_));
    ASSERT_EQ(dict_.size(), summarise_table().count);
  }
}

TEST_F(IndexedBuckets, ASweepLooksOnlyAtBucketsThatAreDue) {
  for (uint32_t index = 0; index < table_.size(); ++index) {
    add({index / kBuckets, index % kBuckets}, Deadline::at(WallTime::max()));
  }
  add({3, 1}, Deadline::at(now_ - 1ms));
  add({39, 7}, Deadline::at(now_ - 1h));
  add({20, 0}, Deadline::at(now_));
  sweep();
  EXPECT_EQ(buckets_swept_, 2);
  EXPECT_EQ(dict_.size(), table_.size() + 1);
  EXPECT_TRUE(dict_.earliest() == Deadline::at(now_));
}

TEST_F(IndexedBuckets, AStepTakesSeveralSegmentsOnlyWhileLittleIsDueInThem) {
  for (uint32_t segment = 0; segment < kSegments; ++segment) {
    add({segment, 0}, Deadline::at(now_ - (segment == 35 ? 2ms : 1ms)));
  }
  EXPECT_EQ(dict_.sweep_some(now_, Swept{*this}),
            (std::vector{35U, 34U, 33U, 32U, 39U, 38U, 37U, 36U}));
  EXPECT_EQ(dict_.size(), 32U);

  for (uint32_t index = 0; index < table_.size(); ++index) {
    add({index / kBuckets, index % kBuckets}, Deadline::at(now_ - 1ms));
  }
  buckets_swept_ = 0;
  EXPECT_EQ(dict_.sweep_some(now_, Swept{*this}).size(), 3U);
  EXPECT_EQ(buckets_swept_, 3 * kBuckets);
  EXPECT_EQ(dict_.size(), summarise_table().count);
}

TEST_F(IndexedBuckets, TheLastSegmentCanTakeAnothersNumber) {
  add({1, 0}, Deadline::at(now_));
  add({2, 5}, Deadline::at(now_ + 1s));
  dict_.clear_segment(1);
  dict_.drop_last_segment(2, 1);
  EXPECT_EQ(dict_.size(), 1U);
  EXPECT_TRUE(dict_.earliest() == Deadline::at(now_ + 1s));
  const Place place = dict_.draw(random_).place;
  EXPECT_TRUE(place.segment == 1 && place.bucket == 5);
}

TEST_F(IndexedBuckets, ALoneDeadlineIsDrawnAsOftenAsOneInACrowd) {
  for (int i = 0; i < 8; ++i) add({0, 0}, Deadline::at(now_));
  add({0, 7}, Deadline::at(now_));
  add({39, 3}, Deadline::at(now_));
  std::map<std::array<unsigned, 3>, int> draws;
  for (int i = 0; i < 10'000; ++i) {
    const auto [place, rank] = dict_.draw(random_);
    ++draws[{place.segment, place.bucket, rank}];
  }
  EXPECT_EQ(draws.size(), 10U);
  for (const auto& [drawn, count] : draws) EXPECT_NEAR(count, 1000, 150);
}

TEST(Histogram, PercentilesAreTightUpperBounds) {
  Random random(3);
  Histogram histogram;
  EXPECT_EQ(histogram.percentile(50), 0U);
  std::vector<uint64_t> values(1000);
  for (uint64_t& value : values) histogram.record(value = random.next() >> random.below(64));
  std::ranges::sort(values);
  for (size_t percent = 1; percent <= 100; ++percent) {
    const uint64_t exact = values[percent * 10 - 1];
    const uint64_t bound = histogram.percentile(static_cast<double>(percent));
    ASSERT_TRUE(bound >= exact && bound - exact <= (exact < 64 ? 0 : exact / 32)) << percent;
  }
  EXPECT_EQ(histogram.percentile(100), values.back());
}

TEST(Histogram, AValueCountsAsOftenAsItsWeight) {
  Histogram histogram;
  histogram.record(1, 99);
  histogram.record(UINT64_MAX);
  EXPECT_EQ(histogram.count(), 100U);
  EXPECT_EQ(histogram.percentile(99), 1U);
  EXPECT_EQ(histogram.percentile(99.9), UINT64_MAX);
}

// Three indexes whose answers are scripted. Each draw or step takes a millisecond.
struct ScriptedSource final : ExpirySource {
  size_t index_count() const override { return scripts.size(); }

  Sample sample(size_t index, size_t count) override { return {count, take_step(index)}; }

  Deadline earliest(size_t index) const override {
    if (scripts[index].empty()) return Deadline::never();
    return Deadline::at(kNow + std::chrono::milliseconds(scripts[index].front()));
  }
  void sweep_step(size_t index) override { take_step(index); }

  size_t take_step(size_t index) {
    clock.advance(1ms);
    visits += std::to_string(index);
    if (scripts[index].empty()) return 0;
    const size_t next = scripts[index].front();
    scripts[index].pop_front();
    return next;
  }

  // For a cycle, how many are dead in each draw. For a sweep, when each step falls due.
  std::array<std::deque<size_t>, 3> scripts;
  std::string visits;
  FakeClock clock;
};

class Cycle : public testing::Test {
 protected:
  // Returns the indexes that it drew from.
  std::string tick(const CycleRules& rules) {
    cycle_.start(rules);
    while (cycle_.is_running()) cycle_.run(source_.clock.steady() + 2ms);
    return std::exchange(source_.visits, "");
  }

  ScriptedSource source_;
  SampledCycle cycle_{source_, source_.clock};
};

TEST_F(Cycle, RepeatsOnlyWhileMoreThanAQuarterWereDead) {
  source_.scripts = {{{5, 20}, {6, 5, 20}, {20, 6, 0}}};
  EXPECT_EQ(tick({.budget = 1s}), "011222");
  EXPECT_EQ(cycle_.stats().budget_exhausted, 0U);
}

TEST_F(Cycle, TheSampleSizeAndTheThresholdCanBeSet) {
  source_.scripts = {{{10}, {11, 10}, {}}};
  EXPECT_EQ(tick({.samples = 100, .threshold_percent = 10, .budget = 1s}), "0112");
  source_.scripts = {{{1, 1}, {}, {}}};
  EXPECT_EQ(tick({.threshold_percent = 0, .budget = 1s}), "00012");
  source_.scripts = {{{20, 20}, {}, {}}};
  EXPECT_EQ(tick({.threshold_percent = 100, .budget = 1s}), "012");
}

TEST_F(Cycle, AnIndexThatUsesUpTheBudgetGoesLastOnTheNextTick) {
  source_.scripts[0].assign(100, 20);
  EXPECT_EQ(tick({.budget = 5ms}), "00000");
  EXPECT_EQ(tick({.budget = 5ms}), "12000");
  EXPECT_EQ(cycle_.stats().budget_exhausted, 2U);
  EXPECT_TRUE(cycle_.stats().time_spent == 10ms);
}

TEST_F(Cycle, TimeBetweenSlicesIsNotChargedToTheBudget) {
  source_.scripts[0].assign(100, 20);
  cycle_.start({.budget = 4ms});
  while (cycle_.is_running()) {
    source_.clock.advance(10ms);
    cycle_.run(source_.clock.steady());
  }
  EXPECT_EQ(source_.visits, "0000");
}

TEST(Sweep, TakesIndexesInTurnAndStopsAtItsHorizon) {
  ScriptedSource source;
  source.scripts = {{{1, 2, 10}, {10}, {3, 4, 11}}};
  Sweep sweep(source, source.clock);
  sweep.start(kNow + 10ms);
  sweep.run(kNow + 1h, source.clock.steady() + 2ms);
  EXPECT_EQ(source.visits, "20");
  sweep.run(kNow + 1h, source.clock.steady() + 1s);
  EXPECT_EQ(source.visits, "2020");
  EXPECT_FALSE(sweep.is_running());
}

TEST(Sweep, ItsHorizonFollowsAClockThatIsSteppedBack) {
  ScriptedSource source;
  source.scripts[0] = {1, 5};
  Sweep sweep(source, source.clock);
  sweep.start(kNow + 10ms);
  sweep.run(kNow + 3ms, source.clock.steady() + 1s);
  EXPECT_EQ(source.visits, "0");
  EXPECT_FALSE(sweep.is_running());
}

}  // namespace
}  // namespace mayfly::test
