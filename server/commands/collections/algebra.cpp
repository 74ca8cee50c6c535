#include "server/commands/collections/algebra.hpp"

#include <algorithm>
#include <bit>

#include "storage/arena.hpp"
#include "storage/types/members.hpp"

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

  std::optional<double> score_of(std::string_view name) const {
    if (!is_set_) return SortedSet(*key_).find(name).score;
    return set().find(name) ? std::optional(1.0) : std::nullopt;
  }

  void for_each(SortedSet::Visitor visit) const {
    if (!is_set_) return SortedSet(*key_).walk({0, size_}, false, visit);
    set().for_each([&](const Member& member) { visit({member.name, 1}); });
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

Tally unite(const Arena& arena, std::span<const Source> sources, Aggregate aggregate) {
  Tally tally(arena, std::ranges::max(sources, {}, &Source::size).size());
  for (const Source& source : sources) {
    source.for_each([&](const Scored& member) {
      const double score = without_nan(weighted(aggregate, source, member.score));
      const auto [known, is_new] = tally.add({member.name, score});
      if (!is_new) known.score = fold(aggregate, known.score, score);
    });
  }
  return tally;
}

// The first source is the smallest.
std::vector<Scored> intersect(std::span<const Source> sources, Aggregate aggregate, size_t limit) {
  std::vector<Scored> common;
  const auto consider = [&](const Scored& member) {
    if (common.size() == limit) return;
    double total = without_nan(weighted(aggregate, sources[0], member.score));
    for (const Source& other : sources.subspan(1)) {
      const auto score = other.score_of(member.name);
      if (!score) return;
      total = fold(aggregate, total, weighted(aggregate, other, *score));
    }
    common.push_back({member.name, total});
  };
  if (limit >= sources[0].size()) {
    sources[0].for_each(consider);
    return common;
  }
  uint64_t cursor = 0;
  do cursor = sources[0].scan(cursor, limit - common.size(), consider);
  while (cursor != 0 && common.size() < limit);
  return common;
}

// Many small sources are quicker to unite first than to ask one by one.
std::vector<Scored> subtract(const Arena& arena, const Source& first,
                             std::span<const Source> others) {
  size_t total = 0;
  for (const Source& other : others) total += other.size();
  std::optional<Tally> united;
  if (total < first.size() * others.size() / 2) united.emplace(unite(arena, others, {}));

  std::vector<Scored> rest;
  first.for_each([&](const Scored& member) {
    const auto has_it = [&](const Source& other) {
      return other.score_of(member.name).has_value();
    };
    if (united ? !united->contains(member.name) : std::ranges::none_of(others, has_it)) {
      rest.push_back(member);
    }
  });
  return rest;
}

}  // namespace

std::vector<Scored> Combination::evaluate() {
  const Arena& arena = operands.front().key.arena();
  std::vector<Source> sources(operands.begin(), operands.end());
  if (operation == Operation::Difference) {
    return subtract(arena, sources[0], std::span(sources).subspan(1));
  }
  std::ranges::stable_sort(sources, {}, &Source::size);  // As in Redis, so sums round alike.
  return operation == Operation::Union ? unite(arena, sources, aggregate).members
                                       : intersect(sources, aggregate, limit);
}

}  // namespace mayfly
