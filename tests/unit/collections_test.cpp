// Each container against a naive model, through growth, shrinkage, copying and compaction.
#include <deque>
#include <map>
#include <set>

#include <gtest/gtest.h>

#include "storage/keyspace.hpp"
#include "storage/types/builder.hpp"
#include "storage/types/list.hpp"
#include "storage/types/members.hpp"
#include "storage/types/sorted_set.hpp"
#include "support/evacuation.hpp"

namespace mayfly {
namespace {

using namespace std::chrono_literals;

class Collections : public testing::Test {
 protected:
  static HashSecret secret() {
    Random random(5);
    HashSecret bytes;
    for (uint8_t& byte : bytes) byte = static_cast<uint8_t>(random.next());
    return bytes;
  }

  Collections() { keyspace.gate().set_time(now); }

  size_t below(size_t limit) { return random.below(limit); }
  Key key() { return keyspace.database(0).write("k"); }

  // Mostly short, and now and then longer than a chunk.
  std::string text(size_t variety) {
    const size_t padding = below(500) == 0 ? 5000 : below(40) == 0 ? 200 : 0;
    return std::to_string(below(variety)) + std::string(padding, '.');
  }

  // Replaces the value with a copy of itself, and then compacts that, with holes around it.
  void copy_and_compact() {
    Key original = key();
    if (!original) return;
    Key copy = keyspace.database(0).write("copy");
    original.copy_to(copy);
    copy.move_to(original, "", "");
    keyspace.arena().trash.release_all();
    if (!original.is_boxed() || !test::plan_evacuation(keyspace.arena().slabs)) return;
    uint64_t cursor = 0;
    do cursor = original.entry().box().compact(cursor);
    while (cursor != 0);
    keyspace.arena().slabs.end_evacuation();
    ++compactions;
  }

  // Runs steps that mostly add, then as many that mostly remove, at several scales.
  template <class Step, class Check>
  void exercise(Step step, Check check) {
    const size_t bytes_when_empty = keyspace.arena().slabs.used_bytes();
    for (const size_t scale : {20, 150, 1500, 30'000}) {
      for (size_t i = 0; i < 2 * scale; ++i) {
        step(scale, below(10) < (i < scale ? 9 : 2));
        if (i % (scale / 5) != 0) continue;
        copy_and_compact();
        check();
        ASSERT_FALSE(HasFailure()) << "scale " << scale << ", step " << i;
      }
    }
    EXPECT_GT(compactions, 0);
    if (Key last = key()) last.erase();
    keyspace.arena().trash.release_all();
    EXPECT_LE(keyspace.arena().slabs.used_bytes(), bytes_when_empty + 1024);
  }

  Random random{11};
  WallTime now{1'800'000'000s};
  Keyspace keyspace{1, secret(), 3};
  int compactions = 0;
};

TEST_F(Collections, ABuilderMakesAListOfAnyLength) {
  for (const size_t scale : {1, 128, 129, 256, 3000}) {
    Key list_key = keyspace.database(0).write("list");
    Builder builder(list_key, ValueType::List);
    std::vector<std::string> model;
    while (model.size() < scale) builder.push(model.emplace_back(text(scale)));
    builder.finish();

    const List list(list_key);
    ASSERT_EQ(list.size(), scale);
    for (size_t rank = 0; rank < scale; ++rank) ASSERT_EQ(list.at(rank), model[rank]);
    list_key.erase();
  }
}

TEST_F(Collections, ABuilderRefusesRepeatedNamesAndKeepsTheRestInOrder) {
  for (const size_t scale : {1, 20, 128, 129, 400}) {
    for (const bool is_announced : {false, true}) {
      Key hash_key = keyspace.database(0).write("hash");
      Key sorted_key = keyspace.database(0).write("sorted");
      Builder hash(hash_key, ValueType::Hash, is_announced ? scale : 0);
      Builder sorted(sorted_key, ValueType::SortedSet, is_announced ? scale : 0);
      std::map<std::string, double> model;
      while (model.size() < scale) {
        const std::string name = text(2 * scale);
        const auto score = static_cast<double>(below(100) == 0 ? 0 : model.size());
        const bool is_new = model.emplace(name, score).second;
        EXPECT_EQ(hash.add(Member{name, name + "!"}), is_new);
        EXPECT_EQ(sorted.add(Scored{name, score}), is_new);
      }
      hash.finish();
      sorted.finish();

      const Members fields(hash_key, ValueType::Hash);
      std::set<Scored> order;
      for (const auto& [name, score] : model) {
        EXPECT_EQ(fields.find(name).value, name + "!");
        order.insert({name, score});
      }
      ASSERT_EQ(fields.size(), scale);
      ASSERT_EQ(SortedSet(sorted_key).size(), scale);
      SortedSet(sorted_key).walk({0, scale}, false, [&](const Scored& member) {
        EXPECT_EQ(member.name, order.extract(order.begin()).value().name);
      });
      hash_key.erase();
      sorted_key.erase();
    }
  }
}

TEST_F(Collections, TheSharedBytesOfAStringOutlastEveryChangeToIt) {
  const std::string original(50'000, 'a');
  const std::vector<std::function<void(Key&)>> changes{
      [](Key& string) { string.set_string(std::string(50'000, 'b'), {}, "set"); },
      [](Key& string) { string.write_string(0, "b", "setrange"); },
      [](Key& string) { string.edit_string(90'000).front() = 'b'; },
      [](Key& string) { string.erase(); }};
  for (const auto& change : changes) {
    Key string = key();
    string.set_string(original, {}, "set");
    const auto shared = string.share_string();
    change(string);
    EXPECT_TRUE(!string || string.string().front() == 'b');
    keyspace.database(0).write("next").set_string(std::string(50'000, 'c'), {}, "set");
    EXPECT_TRUE(std::string_view(shared.get(), original.size()) == original);
  }
}

TEST_F(Collections, ALongStringArrivesWholeInANewBlockAndInItsOldOne) {
  for (const size_t base : {size_t{32 * 1024 - 2}, size_t{1} << 20}) {
    for (const size_t extra : {0, 1, 2, 3, 511, 513, 514, 515}) {
      std::string value(base + extra, '\0');
      Key string = key();
      for (int round = 0; round < 2; ++round) {
        std::ranges::generate(value, [&] { return static_cast<char>(below(256)); });
        string.set_string(value, {}, "set");
        ASSERT_TRUE(string.string() == value) << value.size();
      }
      string.erase();
    }
  }
}

TEST_F(Collections, AListAgreesWithADeque) {
  std::deque<std::string> model;
  const auto step = [&](size_t scale, bool adds) {
    Key held = key();
    List list(held);
    const std::string item = text(scale / 4);
    const End end = below(2) == 0 ? End::Front : End::Back;
    const auto rank = static_cast<ptrdiff_t>(below(model.size() + 1));
    const bool is_rare = below(20) == 0;
    if (adds && is_rare) {
      list.insert(rank, item);
      model.insert(model.begin() + rank, item);
    } else if (adds || model.empty()) {
      list.push(end, item);
      model.insert(end == End::Front ? model.begin() : model.end(), item);
    } else if (is_rare) {
      const size_t limit = 1 + below(4);
      size_t removed = 0;
      if (end == End::Back) std::ranges::reverse(model);
      std::erase_if(model, [&](auto& each) {
        if (each != item || removed == limit) return false;
        ++removed;
        return true;
      });
      if (end == End::Back) std::ranges::reverse(model);
      EXPECT_EQ(list.remove(item, end, limit), removed);
    } else if (below(4) == 0 && rank < std::ssize(model)) {
      EXPECT_EQ(list.at(rank), model[rank]);
      list.replace(rank, model[rank] = item);
    } else {
      const size_t count = std::min(model.size(), below(500) == 0 ? below(600) : 1);
      list.pop(end, count);
      for (size_t i = 0; i < count; ++i) end == End::Front ? model.pop_front() : model.pop_back();
    }
    held.commit("", list.empty());
  };
  exercise(step, [&] {
    Key held = key();
    const size_t skipped = below(model.size() + 1);
    std::deque<std::string> seen;
    List(held).walk(End::Front, skipped, model.size() - skipped,
                    [&](std::string_view item) { return !seen.emplace_back(item).empty(); });
    List(held).walk(End::Back, model.size() - skipped, skipped,
                    [&](std::string_view item) { return !seen.emplace_front(item).empty(); });
    EXPECT_EQ(List(held).size(), model.size());
    EXPECT_TRUE(seen == model);
  });
}

TEST_F(Collections, ASequenceFindsAndErasesInTheMiddle) {
  Sequence sequence(keyspace.arena().slabs, 10);
  std::set<std::string, std::less<>> model;
  for (int i = 1000; i < 3000; ++i)
    sequence.push(End::Back, *model.insert(std::to_string(i)).first);
  while (!model.empty()) {
    const std::string wanted = std::to_string(999 + below(2002));
    const auto position = sequence.partition_point([&](auto item) { return item < wanted; });
    const auto expected = model.lower_bound(wanted);
    ASSERT_EQ(position == sequence.end(), expected == model.end());
    if (expected == model.end()) continue;
    ASSERT_EQ(*position, *expected);
    sequence.erase(position);
    model.erase(expected);
    ASSERT_EQ(sequence.size(), model.size());
  }
  EXPECT_EQ(sequence.memory_bytes(), 0);
}

TEST_F(Collections, ASortedSetAgreesWithAnOrderedSet) {
  std::map<std::string, double> scores;
  std::set<std::pair<double, std::string>> order;
  const auto step = [&](size_t scale, bool adds) {
    Key held = key();
    SortedSet set(held);
    const std::string name = text(scale);
    const SortedSet::Slot slot = set.find(name);
    EXPECT_EQ(slot.score, scores.contains(name) ? std::optional(scores[name]) : std::nullopt);
    if (slot.score) order.erase({*slot.score, name});
    if (adds) {
      constexpr double kUnits[] = {0, 1, -1000, 0.25, 1e10};
      set.put(slot, scores[name] = kUnits[below(5)] * static_cast<double>(below(100)));
      order.emplace(scores[name], name);
    } else {
      EXPECT_EQ(set.erase(slot), scores.erase(name) == 1);
    }
    if (!adds && below(300) == 0) {
      const size_t first = below(order.size() + 1);
      const size_t count = std::min(order.size() - first, below(scale / 40 + 3));
      set.erase(Ranks{first, count});
      auto next = std::next(order.begin(), static_cast<ptrdiff_t>(first));
      for (size_t i = 0; i < count; ++i, next = order.erase(next)) scores.erase(next->second);
    }
    if (held) held.commit("", set.empty());
  };
  exercise(step, [&] {
    Key held = key();
    const SortedSet set(held);
    ASSERT_EQ(set.size(), order.size());
    auto expected = order.rbegin();
    size_t rank = order.size();
    bool agrees = true;
    set.walk({0, order.size()}, true, [&](const Scored& member) {
      agrees &= member.score == expected->first && member.name == expected->second;
      agrees &= set.rank_of(set.find(member.name)) == --rank;
      agrees &= set.count_before({member.score, member.name, true}) == rank + 1;
      ++expected;
    });
    EXPECT_TRUE(agrees && rank == 0);
    const auto is_inside = [](auto& member) { return member.first > 0 && member.first <= 20; };
    EXPECT_EQ(set.between({0.0, {}, true}, {20.0, {}, true}).count,
              std::ranges::count_if(order, is_inside));
  });
}

TEST_F(Collections, AHashWithDeadlinesAgreesWithAMap) {
  using Model = std::map<std::string, std::pair<std::string, Deadline>>;
  Model model;
  const auto step = [&](size_t scale, bool adds) {
    keyspace.gate().set_time(now += 1ms);
    const std::string name = text(scale);
    if (model.contains(name) && model[name].second.has_passed(now)) model.erase(name);
    const Deadline deadline =
        below(2) == 0 ? Deadline::never() : Deadline::at(now + 1ms * below(scale));
    Key held = key();
    Members hash(held, ValueType::Hash);
    const Members::Slot slot = hash.find(name);
    ASSERT_EQ(static_cast<bool>(slot), model.contains(name));
    if (!adds) {
      EXPECT_EQ(hash.erase(slot), model.erase(name) == 1);
    } else if (slot && below(2) == 0) {
      hash.set_deadline(slot, model[name].second = deadline);
    } else {
      hash.put(slot, (model[name] = {text(1000), deadline}).first, deadline);
    }
    if (held) held.commit("", hash.stores_nothing());
  };
  exercise(step, [&] {
    std::erase_if(model, [&](auto& field) { return field.second.second.has_passed(now); });
    Key held = key();
    const Members hash(held, ValueType::Hash);
    Model seen;
    hash.for_each([&](const Member& field) {
      seen[std::string(field.name)] = {std::string(field.value), field.deadline};
    });
    EXPECT_EQ(hash.size(), model.size());
    EXPECT_TRUE(seen == model);
  });
}

TEST_F(Collections, PicksAreDistinctOrIndependentAndFair) {
  for (const int size : {10, 1000}) {
    Key held = keyspace.database(0).write(size == 10 ? "packed" : "table");
    Members set(held, ValueType::Set);
    for (int i = 0; i < size; ++i) set.put(set.find(std::to_string(i)));
    for (const int count : {1, 2, size / 2, -3, -2 * size}) {
      std::map<std::string_view, int> times;
      for (int picked = 0; picked < 200 * size; picked += std::abs(count)) {
        std::multiset<std::string_view> names;
        set.pick(count, [&](const Member& member) { ++times[*names.insert(member.name)]; });
        ASSERT_EQ(names.size(), std::abs(count));
        ASSERT_TRUE(count < 0 || std::ranges::adjacent_find(names) == names.end());
      }
      EXPECT_EQ(times.size(), size);
      for (const auto& [name, seen] : times) ASSERT_NEAR(seen, 200, 75) << count;
    }
  }
}

}  // namespace
}  // namespace mayfly
