#include <map>
#include <unordered_map>

#include <gtest/gtest.h>

#include "storage/table.hpp"
#include "support/evacuation.hpp"
#include "support/fake_clock.hpp"

namespace mayfly::test {
namespace {

using namespace std::chrono_literals;

// Blocks that are each filled with a byte of their own, so that an overlap or a bad move shows.
class SlabBlocks : public testing::Test {
 protected:
  struct Block {
    char* bytes;
    size_t size;
    char fill;
  };

  ~SlabBlocks() override {
    while (!blocks_.empty()) release(0);
  }

  const Block& allocate(size_t size) {
    const Block block{static_cast<char*>(slabs_.allocate(size)), Slabs::usable_size(size),
                      static_cast<char>(random_.next())};
    std::memset(block.bytes, block.fill, block.size);
    return blocks_.emplace_back(block);
  }

  void release(size_t index) {
    const Block block = std::exchange(blocks_[index], blocks_.back());
    blocks_.pop_back();
    EXPECT_TRUE(block.bytes[0] == block.fill &&
                std::memcmp(block.bytes, block.bytes + 1, block.size - 1) == 0);
    slabs_.free(block.bytes, block.size);
  }

  void keep_at_random(size_t count) {
    while (blocks_.size() > count) release(random_.below(blocks_.size()));
  }

  void relocate(Block& block) {
    block.bytes = static_cast<char*>(slabs_.relocate(block.bytes, block.size));
  }

  void evacuate() {
    plan_evacuation(slabs_);
    for (Block& block : blocks_) relocate(block);
    slabs_.end_evacuation();
    trim(slabs_);
  }

  Random random_{1};
  Slabs slabs_;
  std::vector<Block> blocks_;
};

TEST(Slabs, RoundingWastesAtMostOnePartIn64) {
  for (size_t size = 8; size <= Slabs::kMaxSlotBytes + 10; ++size) {
    const size_t room = Slabs::usable_size(size);
    ASSERT_TRUE(room >= size && room - size <= std::max<size_t>(1, size / 64)) << size;
    ASSERT_EQ(Slabs::usable_size(room), room);
  }
}

TEST_F(SlabBlocks, BlocksOfAnySizeAreAlignedAndApart) {
  for (int step = 0; step < 3000; ++step) {
    const size_t size = 1 + random_.below(size_t{4} << random_.below(17));
    const size_t alignment = std::clamp<size_t>(size & -size, 2, Slabs::kMaxAlignment);
    ASSERT_EQ(reinterpret_cast<uintptr_t>(allocate(size).bytes) % alignment, 0U) << size;
    if (step % 500 == 0) keep_at_random(100);
  }
  keep_at_random(0);
  trim(slabs_);
  EXPECT_EQ(slabs_.used_bytes() + slabs_.resident_bytes(), 0U);
}

TEST_F(SlabBlocks, FreedSlotsAreUsedAgain) {
  for (int i = 0; i < 10'000; ++i) allocate(1000);
  const size_t resident = slabs_.resident_bytes();
  EXPECT_FALSE(slabs_.is_worth_evacuating(true));
  keep_at_random(1000);
  for (int i = 0; i < 8000; ++i) allocate(1000);
  EXPECT_EQ(slabs_.resident_bytes(), resident);
}

TEST_F(SlabBlocks, EvacuationReturnsTheMemoryAroundScatteredSurvivors) {
  for (int i = 0; i < 20'000; ++i) allocate(i % 2 == 0 ? 600 : 1400);
  keep_at_random(1000);
  ASSERT_GT(slabs_.resident_bytes(), 15 * slabs_.used_bytes());

  ASSERT_TRUE(slabs_.is_worth_evacuating(false));
  evacuate();
  EXPECT_FALSE(slabs_.is_worth_evacuating(true));
  EXPECT_LT(slabs_.resident_bytes(), slabs_.used_bytes() + 1024);
}

TEST_F(SlabBlocks, OneEvacuationClosesTheHolesOfManySizesWithoutNewMemory) {
  for (int i = 0; i < 30'000; ++i) allocate(1000 + random_.below(1000));
  keep_at_random(24'000);
  const size_t resident = slabs_.resident_bytes();
  const std::vector<Block> before = blocks_;
  ASSERT_TRUE(plan_evacuation(slabs_));
  size_t copied = 0;
  for (size_t i = 0; i < blocks_.size(); ++i) {
    relocate(blocks_[i]);
    copied += blocks_[i].bytes != before[i].bytes ? blocks_[i].size : 0;
  }
  EXPECT_EQ(slabs_.resident_bytes(), resident);
  slabs_.end_evacuation();
  trim(slabs_);
  EXPECT_LE(copied, resident - slabs_.resident_bytes());
  EXPECT_LT(slabs_.resident_bytes(), slabs_.used_bytes() + slabs_.used_bytes() / 100);
}

TEST_F(SlabBlocks, TrimmingReturnsFreePagesAndSparesTheSurvivors) {
  for (int round = 0; round < 3; ++round) {
    for (int i = 0; i < 200; ++i) allocate(i % 2 == 0 ? 50'000 : 300'000);
    keep_at_random(60);
    trim(slabs_);
    EXPECT_LT(slabs_.resident_bytes(), slabs_.used_bytes() + slabs_.used_bytes() / 8);
  }

  // This takes over a slab that an earlier size has left resident.
  keep_at_random(0);
  allocate(100);
  trim(slabs_);
  EXPECT_LT(slabs_.resident_bytes(), 4096U);
}

TEST_F(SlabBlocks, BlocksMayComeAndGoOrStayBehindDuringAnEvacuation) {
  for (const size_t size : {250, 4000, 14'000}) {
    for (int round = 0; round < 12; ++round) {
      for (size_t i = random_.below(1500) + 400; i > 0; --i) allocate(size);
      keep_at_random(300);
      ASSERT_TRUE(plan_evacuation(slabs_));
      for (size_t step = random_.below(600); step > 0; --step) {
        relocate(blocks_[random_.below(blocks_.size())]);
        allocate(size);
        keep_at_random(300);
        if (step % 200 == 0) trim(slabs_);
      }
      if (round % 3 == 0) std::ranges::for_each(blocks_, [&](Block& block) { relocate(block); });
      slabs_.end_evacuation();
      ASSERT_EQ(slabs_.used_bytes(), 300 * Slabs::usable_size(size));
    }
    evacuate();  // No hole has been lost on the way.
    EXPECT_LT(slabs_.resident_bytes(), slabs_.used_bytes() + 16 * 1024) << size;
    keep_at_random(0);
  }
}

TEST(Bucket, VectorAndPortableMatchingAgreeWithTheTags) {
  Random random(2);
  Bucket bucket;
  std::array<uint8_t, Bucket::kSlots> tags{};
  constexpr std::array<uint8_t, 5> kTags = {0, 1, 2, 0x80, 0xff};
  for (int step = 0; step < 2000; ++step) {
    const auto changed = static_cast<unsigned>(random.below(Bucket::kSlots));
    bucket.fill(changed, tags[changed] = kTags[random.below(kTags.size())]);
    bucket.count_overflow(+1);  // Its byte lies in the same vector as the tags.
    for (const uint8_t tag : kTags) {
      unsigned expected = 0;
      for (unsigned slot = 0; slot < Bucket::kSlots; ++slot) {
        if (tags[slot] == tag) expected |= 1U << slot;
      }
      ASSERT_TRUE(bucket.matching(tag) == Slots(expected));
      ASSERT_EQ(bucket.portable_match_bits(tag), expected);
    }
  }
}

HashSecret make_secret() {
  Random random(3);
  HashSecret secret;
  for (uint8_t& byte : secret) byte = static_cast<uint8_t>(random.next());
  return secret;
}

// A table, and a map that is given the same changes.
class ModelledTable : public testing::Test {
 protected:
  struct Record {
    std::string value;
    Deadline deadline;
    uint32_t stamp = 0;
  };

  Entry* find(std::string_view key) const { return table_.find(key, table_.hash(key)); }

  // The first `kept_bytes` of the value are left for the table to carry over.
  void set(const std::string& key, const std::string& value = "v", Deadline deadline = {},
           size_t kept_bytes = 0) {
    const Shape shape{.value_size = value.size(), .deadline = deadline, .stamped = true};
    Record& record = model_[key];
    Entry* entry = find(key);
    if (entry != nullptr) {
      entry = &table_.reshape(*entry, table_.hash(key), shape, kept_bytes);
    } else {
      entry = &table_.insert(key, table_.hash(key), shape);
      entry->set_stamp(record.stamp = random_.next() & Entry::kStampMask);
    }
    value.copy(entry->value_data() + kept_bytes, value.size(), kept_bytes);
    record.value = value;
    record.deadline = deadline;
  }

  void erase(const std::string& key) {
    if (Entry* const entry = find(key)) table_.erase(*entry, table_.hash(key));
    model_.erase(key);
  }

  void sweep() {
    size_t dead = 0;
    table_.for_each_dead(now_, [&](const Entry& /*entry*/) { ++dead; });
    const size_t size_before = model_.size();
    while (table_.expires().earliest().has_passed(now_)) {
      table_.sweep(now_, [&](const Entry& entry) {
        EXPECT_TRUE(entry.deadline().has_passed(now_) && model_.erase(std::string(entry.key())));
        return true;
      });
    }
    EXPECT_EQ(dead, size_before - model_.size());
  }

  void compact() {
    plan_evacuation(arena_.slabs);
    size_t visited = 0;
    uint64_t cursor = 0;
    do cursor = table_.compact(cursor, [&](const Entry& /*entry*/) { ++visited; });
    while (cursor != 0);
    arena_.slabs.end_evacuation();
    trim(arena_.slabs);
    EXPECT_EQ(visited, model_.size());
  }

  // Scans the whole table, with a call of `between` after each page. Counts each key's visits.
  std::map<std::string, int> scan(size_t count, FunctionRef<void()> between) {
    std::map<std::string, int> visits;
    uint64_t cursor = 0;
    do {
      cursor = table_.scan(cursor, count, [&](Entry& each) { ++visits[std::string(each.key())]; });
      EXPECT_LT(cursor, Table::kCursorLimit);
      between();
    } while (cursor != 0);
    return visits;
  }

  testing::AssertionResult agrees() const {
    Summary deadlines;
    for (const auto& [key, record] : model_) {
      const Entry* const entry = find(key);
      if (entry == nullptr || entry->key() != key || entry->value() != record.value ||
          entry->deadline() != record.deadline || entry->stamp() != record.stamp) {
        return testing::AssertionFailure() << "the entry of " << key << " is missing or wrong";
      }
      if (record.deadline.is_set()) deadlines.include({record.deadline, 1});
    }
    size_t count = 0;
    size_t bytes = 0;
    table_.for_each([&](const Entry& entry) {
      ++count;
      bytes += Slabs::usable_size(entry.size_bytes());
    });
    if (count != model_.size() || count != table_.size() || bytes != table_.entry_bytes()) {
      return testing::AssertionFailure() << "the totals are wrong";
    }
    const ExpiresDict& index = table_.expires();
    return testing::AssertionResult(index.size() == deadlines.count &&
                                    index.earliest() <= deadlines.earliest)
           << "the index of deadlines is wrong";
  }

  Deadline random_deadline() {
    if (random_.below(3) == 0) return Deadline::never();
    if (random_.below(20) == 0) return Deadline::at(WallTime::max());
    return Deadline::at(now_ + std::chrono::milliseconds(random_.below(3000)));
  }

  void change_at_random(size_t key_count, uint64_t erase_percent) {
    const size_t number = random_.below(key_count);
    const std::string key = std::string(number % 100 == 0 ? 300 : 1, 'k') + std::to_string(number);
    if (random_.below(100) < erase_percent) return erase(key);
    const auto known = model_.find(key);
    std::string value = known == model_.end() ? "" : known->second.value;
    const size_t kept_bytes = random_.below(value.size() + 1);
    const size_t size = random_.below(2) == 0 ? value.size() : random_.below(300);
    value.resize(kept_bytes);
    value.resize(std::max(size, kept_bytes), static_cast<char>(random_.next()));
    set(key, value, random_deadline(), kept_bytes);
  }

  static std::string key_of(size_t number) { return "key:" + std::to_string(number); }

  void expect_uniform(size_t key_count, FunctionRef<const Entry&()> draw) {
    constexpr int kDrawsPerKey = 400;
    std::map<std::string_view, int> draws;
    for (size_t i = 0; i < key_count * kDrawsPerKey; ++i) ++draws[draw().key()];
    EXPECT_EQ(draws.size(), key_count);
    for (const auto& [key, count] : draws) EXPECT_NEAR(count, kDrawsPerKey, 100) << key;
  }

  Random random_{4};
  WallTime now_ = FakeClock::kStart;
  Arena arena_{make_secret(), 5};
  Table table_{arena_};
  std::unordered_map<std::string, Record> model_;
};

TEST_F(ModelledTable, AgreesWithAMapAsItGrowsAndShrinks) {
  struct Phase {
    size_t key_count;
    uint64_t erase_percent;
  };
  for (const Phase phase : {Phase{20, 40}, {500, 10}, {12'000, 0}, {12'000, 97}, {12'000, 30}}) {
    for (int round = 0; round < 8; ++round) {
      for (size_t step = 0; step < 300 + phase.key_count / 3; ++step) {
        change_at_random(phase.key_count, phase.erase_percent);
      }
      now_ += 100ms;
      if (round % 2 == 0) sweep();
      if (round % 4 == 3) compact();
      ASSERT_TRUE(agrees()) << phase.key_count << " keys, round " << round;
    }
  }
}

TEST_F(ModelledTable, EntriesKeepTheirFieldsOnBothSidesOfTheNarrowLimits) {
  constexpr uint64_t kFirstNarrow = 1'735'689'600'000;
  constexpr uint64_t kFirstWide = kFirstNarrow + (uint64_t{1} << 40);
  for (const uint64_t bits : {UINT64_MAX, uint64_t{0}, kFirstNarrow - 1, kFirstNarrow,
                              kFirstWide - 1, kFirstWide, uint64_t{INT64_MAX}, UINT64_MAX}) {
    for (const size_t value_size : {0, 1, 255, 256, 200'000}) {
      for (const size_t key_size : {0, 1, 255, 256, 70'000}) {
        set(std::string(key_size, 'k'), std::string(value_size, 'v'), Deadline::from_bits(bits));
      }
      ASSERT_TRUE(agrees()) << bits << " " << value_size;
    }
  }
}

TEST_F(ModelledTable, ASweepFreesAllThatIsDeadAndTheTableShrinks) {
  constexpr size_t kKeys = 20'000;
  for (size_t i = 0; i < kKeys; ++i) {
    set(key_of(i), "v", Deadline::at(i % 1000 == 0 ? now_ : now_ - 1ms));
  }
  const size_t full_bytes = table_.structure_bytes();
  EXPECT_LT(full_bytes, 16 * kKeys);
  sweep();
  EXPECT_EQ(table_.size(), 20U);
  EXPECT_LT(table_.structure_bytes(), full_bytes / 50);
  EXPECT_TRUE(agrees());
}

TEST_F(ModelledTable, CompactionMovesSurvivorsTogether) {
  for (size_t i = 0; i < 10'000; ++i) set(key_of(i), std::string(900, 'v'), random_deadline());
  for (size_t i = 0; i < 10'000; ++i) {
    if (i % 20 != 0) erase(key_of(i));
  }
  compact();
  EXPECT_LT(arena_.slabs.resident_bytes(), 2 * arena_.slabs.used_bytes());
  EXPECT_TRUE(agrees());
}

TEST_F(ModelledTable, AScanReturnsEachLastingKeyOnceWhileTheTableGrowsAndShrinks) {
  constexpr size_t kLasting = 300;
  for (size_t i = 0; i < kLasting; ++i) set(key_of(i));
  size_t size = kLasting;
  for (const size_t goal : {1000, 12'000, 300, 2500, 300}) {
    const size_t changes_per_page = 1 + std::max(goal, size) / 60;
    const auto visits = scan(5, [&] {
      for (size_t i = 0; i < changes_per_page && size != goal; ++i) {
        size < goal ? set(key_of(size++)) : erase(key_of(--size));
      }
    });
    ASSERT_EQ(size, goal);
    for (size_t i = 0; i < kLasting; ++i) ASSERT_TRUE(visits.contains(key_of(i))) << goal;
    for (const auto& [key, count] : visits) ASSERT_EQ(count, 1) << key;
  }
}

TEST_F(ModelledTable, AScanTakesAnyCursor) {
  for (size_t i = 0; i < 3000; ++i) set(key_of(i));
  for (const uint64_t cursor : {uint64_t{1}, Table::kCursorLimit - 1, UINT64_MAX, random_.next()}) {
    EXPECT_LT(table_.scan(cursor, 10, [](Entry& /*entry*/) {}), Table::kCursorLimit);
    EXPECT_EQ(table_.scan(cursor, SIZE_MAX, [](Entry& /*entry*/) {}), 0U);
  }
}

TEST_F(ModelledTable, DrawsAreFairAlsoWhenDeadlinesAreRare) {
  for (size_t i = 0; i < 50; ++i) set(key_of(i), "v", Deadline::at(now_));
  expect_uniform(50, [&]() -> Entry& { return table_.random_entry(); });
  for (size_t i = 50; i < 20'000; ++i) set(key_of(i));
  expect_uniform(50, [&]() -> Entry& { return table_.random_expiring_entry(); });
}

// XXH3 multiplies pairs of words, each mixed with the secret. One who knows the secret can make a
// factor zero, and then the other word does not matter.
std::string colliding_key(const HashSecret& secret, uint64_t number) {
  std::string key(secret.begin(), secret.begin() + 32);
  store(&key[8], number);
  return key;
}

TEST_F(ModelledTable, KeysWithOneHashAreSlowButCorrectAndBoundedInMemory) {
  constexpr uint64_t kColliding = 2100;  // More than a segment holds.
  const auto key = [&](uint64_t number) { return colliding_key(arena_.secret, number); };
  ASSERT_EQ(table_.hash(key(1)), table_.hash(key(2)));
  for (uint64_t i = 0; i < kColliding; ++i) {
    const Shape shape{.deadline = Deadline::at(now_), .stamped = true};
    table_.insert(key(i), table_.hash(key(i)), shape).set_stamp(0);
    model_[key(i)].deadline = shape.deadline;
    set(key_of(i));
  }
  EXPECT_LT(table_.structure_bytes(), 2U << 20);
  EXPECT_TRUE(agrees());
  EXPECT_EQ(scan(10, [] {}).size(), 2 * kColliding);

  now_ += 1ms;
  sweep();
  EXPECT_EQ(table_.size(), kColliding);
  EXPECT_TRUE(agrees());
}

TEST_F(ModelledTable, ADiscardedTableIsFreedASegmentAtATime) {
  const size_t used_before = arena_.slabs.used_bytes();
  auto table = std::make_unique<Table>(arena_);
  for (size_t i = 0; i < 20'000; ++i) {
    table->insert(key_of(i), table->hash(key_of(i)), {.deadline = random_deadline()});
  }
  arena_.trash.discard(std::move(table));
  int steps = 0;
  for (; !arena_.trash.empty(); ++steps) arena_.trash.release_some();
  EXPECT_GE(steps, 10);
  EXPECT_EQ(arena_.slabs.used_bytes(), used_before);
}

}  // namespace
}  // namespace mayfly::test
