#include "server/commands/collections/algebra.hpp"

#include <algorithm>
#include <bit>
#include <ranges>

#include "storage/gate.hpp"
#include "storage/prefetcher.hpp"
#include "storage/types/members.hpp"
#include "storage/types/packed_names.hpp"

namespace mayfly {
namespace {

// An operand, whichever its type.
class Source {
 public:
  explicit Source(Operand& operand)
      : key_(&operand.key),
        weight_(operand.weight),
        is_set_(*key_ && key_->type() == ValueType::Set),
        size_(is_set_ ? set().size() : SortedSet(*key_).size()) {}

  size_t size() const { return size_; }
  double weight() const { return weight_; }
  const Arena& arena() const { return key_->arena(); }

  // Null if it is packed.
  const Table* table() const {
    return key_->is_boxed() ? key_->entry().box().member_table() : nullptr;
  }

  std::optional<double> score_of(std::string_view name) const {
    if (!is_set_) return SortedSet(*key_).find(name).score;
    return set().find(name) ? std::optional(1.0) : std::nullopt;
  }

  // For what a look-up in table() has found.
  std::optional<double> score_in(const Entry* entry) const {
    if (entry == nullptr || key_->gate().is_dead(entry->deadline())) return std::nullopt;
    return is_set_ ? 1 : StoredScore::read(entry->value());
  }

  template <class Visit>
  void for_each(Visit visit) const {
    if (!is_set_) return SortedSet(*key_).walk({0, size_}, false, visit);
    set().for_each([&](const Member& member) { visit(Scored{member.name, 1}); });
  }

  uint64_t scan(uint64_t cursor, size_t count, SortedSet::Visitor visit) const {
    if (!is_set_) return SortedSet(*key_).scan(cursor, count, visit);
    return set().scan(cursor, count, [&](const Member& member) { visit({member.name, 1}); });
  }

 private:
  Members set() const { return {*key_, ValueType::Set}; }

  Key* key_;
  double weight_;
  bool is_set_;
  size_t size_;
};

// Distinct names, with an open-addressed index of their places. It borrows their bytes.
class Tally {
 public:
  Tally(const Arena& arena, size_t expected) : arena_(arena) { reindex(expected); }

  // Returns the member of that name, and whether it is the one just given.
  std::pair<Scored&, bool> add(const Scored& member) {
    if (2 * members.size() >= places_.size()) reindex(2 * members.size());
    size_t& place = place_of(member.name);
    if (place != kVacant) return {members[place], false};
    place = members.size();
    return {members.emplace_back(member), true};
  }

  bool contains(std::string_view name) { return place_of(name) != kVacant; }

  std::vector<Scored> members;

 private:
  static constexpr size_t kVacant = SIZE_MAX;

  size_t& place_of(std::string_view name) {
    for (uint64_t probe = arena_.hash(name);; ++probe) {
      size_t& place = places_[probe & (places_.size() - 1)];
      if (place == kVacant || same_bytes(members[place].name, name)) return place;
    }
  }

  void reindex(size_t expected) {
    places_.assign(std::bit_ceil(2 * expected + 1), kVacant);
    members.reserve(expected);
    for (size_t i = 0; i < members.size(); ++i) place_of(members[i].name) = i;
  }

  const Arena& arena_;
  std::vector<size_t> places_;
};

double without_nan(double score) {
  return std::isnan(score) ? 0 : score;
}

double weighted(Aggregate aggregate, const Source& source, double score) {
  return aggregate == Aggregate::Count ? source.weight() : source.weight() * score;
}

double fold(Aggregate aggregate, double total, double score) {
  if (aggregate == Aggregate::Min) return std::min(total, score);
  if (aggregate == Aggregate::Max) return std::max(total, score);
  return without_nan(total + score);
}

Tally unite(std::span<const Source> sources, Aggregate aggregate) {
  Tally tally(sources[0].arena(), std::ranges::max(sources, {}, &Source::size).size());
  for (const Source& source : sources) {
    source.for_each([&](const Scored& member) {
      const double score = without_nan(weighted(aggregate, source, member.score));
      const auto [known, is_new] = tally.add({member.name, score});
      if (!is_new) known.score = fold(aggregate, known.score, score);
    });
  }
  return tally;
}

// Keeps the members for which keep(member, its score in `source` if any) says so. Look-ups in a
// table overlap their cache misses, and a packed source is indexed unless there are only a few.
template <class Keep>
void sift(std::vector<Scored>& members, const Source& source, Keep keep) {
  constexpr size_t kFew = 8;
  constexpr size_t kOverlapped = 64;
  auto kept = members.begin();
  const auto consider = [&](Scored& member, std::optional<double> score) {
    if (keep(member, score)) *kept++ = member;
  };
  if (members.size() <= kFew || source.size() <= kFew) {
    for (Scored& member : members) consider(member, source.score_of(member.name));
  } else if (const Table* const table = source.table()) {
    Prefetcher prefetcher(source.arena());
    for (const auto batch : members | std::views::chunk(kOverlapped)) {
      prefetcher.clear();
      for (const Scored& member : batch) prefetcher.add(*table, member.name, false);
      prefetcher.run();
      prefetcher.expect(0);
      for (Scored& member : batch)
        consider(member, source.score_in(prefetcher.find(*table, member.name).entry));
    }
  } else {
    PackedNames names;
    std::array<double, kMaxPackedCount> scores;
    size_t count = 0;
    source.for_each([&](const Scored& member) {
      names.add(member.name, member.name.data());
      scores[count++] = member.score;
    });
    for (Scored& member : members) {
      consider(member, names.find(member.name).transform([&](size_t i) { return scores[i]; }));
    }
  }
  members.erase(kept, members.end());
}

std::vector<Scored> members_of(const Source& source) {
  std::vector<Scored> members;
  members.reserve(source.size());
  source.for_each([&](const Scored& member) { members.emplace_back(member.name, member.score); });
  return members;
}

// `members` are from the first source.
void keep_common(std::vector<Scored>& members, std::span<const Source> sources,
                 Aggregate aggregate) {
  for (Scored& member : members)
    member.score = without_nan(weighted(aggregate, sources[0], member.score));
  for (const Source& other : sources.subspan(1)) {
    sift(members, other, [&](Scored& member, std::optional<double> score) {
      if (score) member.score = fold(aggregate, member.score, weighted(aggregate, other, *score));
      return score.has_value();
    });
  }
}

// The first source is the smallest.
std::vector<Scored> intersect(std::span<const Source> sources, Aggregate aggregate, size_t limit) {
  std::vector<Scored> common;
  if (limit >= sources[0].size()) {
    common = members_of(sources[0]);
    keep_common(common, sources, aggregate);
    return common;
  }
  std::vector<Scored> some;
  uint64_t cursor = 0;
  do {
    some.clear();
    cursor = sources[0].scan(cursor, limit, [&](const Scored& member) { some.push_back(member); });
    keep_common(some, sources, aggregate);
    common.append_range(some);
  } while (cursor != 0 && common.size() < limit);
  common.resize(std::min(common.size(), limit));
  return common;
}

// Many small sources are quicker to unite first than to ask one by one.
std::vector<Scored> subtract(const Source& first, std::span<const Source> others) {
  size_t total = 0;
  for (const Source& other : others) total += other.size();
  std::vector<Scored> rest = members_of(first);
  if (total < first.size() * others.size() / 2) {
    Tally united = unite(others, {});
    std::erase_if(rest, [&](const Scored& member) { return united.contains(member.name); });
    return rest;
  }
  for (const Source& other : others) {
    sift(rest, other, [](const Scored& /*member*/, std::optional<double> score) { return !score; });
  }
  return rest;
}

}  // namespace

std::vector<Scored> Combination::evaluate() {
  std::vector<Source> sources(operands.begin(), operands.end());
  if (operation == Operation::Difference) {
    return subtract(sources[0], std::span(sources).subspan(1));
  }
  std::ranges::stable_sort(sources, {}, &Source::size);  // As in Redis, so sums round alike.
  return operation == Operation::Union ? unite(sources, aggregate).members
                                       : intersect(sources, aggregate, limit);
}

}  // namespace mayfly
