#include "support/workload/workload.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>

#include <fmt/format.h>

namespace mayfly::test {
namespace {

constexpr int kDatabases = 16;

// A server may store a key whose deadline has already passed, and count it in DBSIZE until its
// timer finds it. Looking at each argument takes such keys away at once.
std::optional<Request> probe_for_dead_keys(Request request) {
  if (std::find(request.begin(), request.end(), kPastUnixTime) == request.end()) return {};
  request.front() = "EXISTS";
  return request;
}

void scan_keys(const Execute& execute, std::set<std::string>& keys) {
  std::string cursor = "0";
  do {
    const RespValue page = execute({"SCAN", cursor, "COUNT", "3"});
    cursor = page.elements.at(0).text;
    for (const RespValue& key : page.elements.at(1).elements) keys.insert(key.text);
  } while (cursor != "0");
}

std::vector<Step> inspect(const std::string& key, std::string_view type,
                          const std::vector<Reader>& readers) {
  std::vector<Step> steps;
  for (const Reader& reader : readers) {
    if (reader.type != type) continue;
    Request& request = steps.emplace_back(Step{reader.request, reader.comparison}).request;
    request.insert(request.begin() + 1, key);
  }
  if (steps.empty() && type != "none") {
    throw std::logic_error(fmt::format("no family has a reader for the type {}", type));
  }
  steps.push_back({{"TYPE", key}});
  steps.push_back({{"PEXPIRETIME", key}, close_milliseconds});
  return steps;
}

}  // namespace

Workload::Workload(std::uint64_t seed, Dialect dialect) : dice_(seed) {
  Grammar grammar;
  define_vocabulary(grammar);
  define_collections(grammar);
  std::vector families{key_family,    expiry_family,      string_family,     hash_family,
                       list_family,   set_family,         sorted_set_family, sort_family,
                       bitmap_family, hyperloglog_family, geo_family,        stream_family,
                       script_family};
  if (dialect == Dialect::Mayfly) families.push_back(member_expiry_family);
  for (const auto make_family : families) {
    const Family family = make_family(grammar);
    readers_.append_range(family.readers);
    for (const Rule& rule : family.rules) {
      tickets_.insert(tickets_.end(), rule.weight, rules_.size());
      productions_.push_back(grammar.compile(rule.syntax));
      rules_.push_back(rule);
    }
  }
}

std::vector<Step> Workload::next(std::size_t count) {
  std::vector<Step> steps;
  while (steps.size() < count) {
    const std::size_t rule = tickets_[dice_.below(tickets_.size())];
    std::vector<Request> requests(1);
    productions_[rule](dice_, requests);
    for (Request& request : requests) {
      // Later requests of a rule may be there to undo what chance did in the first.
      if (&request == requests.data() && dice_.one_in(16)) damage(request);
      if (rules_[rule].excluded != nullptr && rules_[rule].excluded(request)) continue;
      steps.push_back({request, rules_[rule].comparison});
      if (auto probe = probe_for_dead_keys(std::move(request))) steps.push_back({*probe});
    }
  }
  return steps;
}

// One edit only: two could move a small number to where it is read as a time to live.
void Workload::damage(Request& request) {
  const auto place = request.begin() + 1 + static_cast<int>(dice_.below(request.size()));
  if (place == request.end() || dice_.one_in(3)) {
    request.insert(place, "surplus");
  } else if (dice_.one_in(2)) {
    request.erase(place);
  } else {
    request.erase(place, request.end());
  }
}

std::optional<Difference> Workload::compare_data(const Execute& actual, const Execute& expected,
                                                 std::chrono::milliseconds skew) const {
  for (int database = 0; database < kDatabases; ++database) {
    std::set<std::string> keys;
    for (const Execute* execute : {&actual, &expected}) {
      (*execute)({"SELECT", std::to_string(database)});
      scan_keys(*execute, keys);
    }
    for (const std::string& key : keys) {
      for (const Step& step : inspect(key, expected({"TYPE", key}).text, readers_)) {
        const RespValue got = actual(step.request);
        const RespValue wanted = expected(step.request);
        if (agree(step.comparison, {got, wanted, skew})) continue;
        return Difference{key, fmt::format("in database {}, {} gives {} instead of {}", database,
                                           render(step.request), render(got), render(wanted))};
      }
    }
  }
  return std::nullopt;
}

}  // namespace mayfly::test
