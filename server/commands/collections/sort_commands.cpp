#include <algorithm>
#include <utility>

#include "conf/settings.hpp"
#include "server/access/user.hpp"
#include "server/commands/collections/collections.hpp"
#include "server/commands/families.hpp"
#include "storage/draft.hpp"
#include "storage/types/builder.hpp"
#include "storage/types/list.hpp"
#include "storage/types/members.hpp"
#include "storage/types/sorted_set.hpp"

namespace mayfly {
namespace {

using Value = std::optional<std::string_view>;

struct SortRequest {
  SortRequest(Arguments arguments, bool may_store) {
    for (Options options(arguments, 2); !options.done();) {
      if (options.take("ASC")) {
        descending = false;
      } else if (options.take("DESC")) {
        descending = true;
      } else if (options.take("ALPHA")) {
        alphabetic = true;
      } else if (options.take("LIMIT", 2)) {
        offset = to_integer(options.next());
        limit = to_integer(options.next());
      } else if (may_store && options.take("STORE", 1)) {
        destination = options.next();
      } else if (options.take("BY", 1)) {
        by = options.next();
        sorts = sorts && by->contains('*');
      } else if (options.take("GET", 1)) {
        patterns.push_back(options.next());
      } else {
        fail_syntax();
      }
    }
    gets = !patterns.empty();
    if (!gets) patterns.emplace_back("#");
  }

  // A negative limit is none.
  Ranks window(size_t size) const {
    const size_t first = std::min<size_t>(std::max<int64_t>(offset, 0), size);
    return {first, std::min<size_t>(limit, size - first)};
  }

  bool sorts = true;
  bool gets = false;
  bool descending = false;
  bool alphabetic = false;
  int64_t offset = 0;
  int64_t limit = -1;
  Value by;
  Value destination;
  std::vector<std::string_view> patterns;
};

// Follows BY and GET patterns to strings and hash fields.
class Lookup {
 public:
  explicit Lookup(Database& database) : database_(database) {}

  Value operator()(std::string_view pattern, std::string_view element) {
    if (pattern == "#") return element;
    const size_t star = pattern.find('*');
    if (star == std::string_view::npos) return std::nullopt;
    size_t arrow = pattern.find("->", star);
    if (arrow + 2 == pattern.size()) arrow = std::string_view::npos;
    name_.assign(pattern, 0, star).append(element).append(pattern.substr(0, arrow), star + 1);

    Key key = database_.read(name_);
    const ValueType wanted = arrow == std::string_view::npos ? ValueType::String : ValueType::Hash;
    if (!key || key.type() != wanted) return std::nullopt;
    if (wanted == ValueType::String) return key.string();
    const Members::Slot field = Members(key, wanted).find(pattern.substr(arrow + 2));
    return field ? Value(field.value) : std::nullopt;
  }

 private:
  Database& database_;
  std::string name_;
};

struct Element {
  std::string_view name;
  double number = 0;
  Value text;
};

// A list or a sorted set that is not sorted again gives just the window, in its own order.
std::vector<Element> elements_of(Key& key, const SortRequest& request) {
  std::vector<Element> elements;
  const auto add = [&](std::string_view name) {
    elements.push_back({name});
    return true;
  };
  const auto wanted = [&](size_t size) {
    const Ranks ranks = request.sorts ? Ranks{0, size} : request.window(size);
    elements.reserve(ranks.count);
    return ranks;
  };
  const bool backwards = !request.sorts && request.descending;
  if (!key || key.type() == ValueType::Set) {
    Members(key, ValueType::Set).for_each([&](const Member& member) { add(member.name); });
  } else if (key.type() == ValueType::List) {
    const auto [skipped, count] = wanted(List(key).size());
    List(key).walk(backwards ? End::Back : End::Front, skipped, count, add);
  } else if (key.type() == ValueType::SortedSet) {
    const SortedSet set(key);
    const auto [skipped, count] = wanted(set.size());
    set.walk({backwards ? set.size() - skipped - count : skipped, count}, backwards,
             [&](const Scored& member) { add(member.name); });
  } else {
    fail_wrong_type();
  }
  return elements;
}

// Sorts just far enough to fill the window, which it returns.
std::span<Element> sort_window(std::span<Element> elements, const SortRequest& request,
                               Lookup& lookup) {
  for (Element& element : elements) {
    const Value weight = request.by ? lookup(*request.by, element.name) : element.name;
    if (request.alphabetic) {
      element.text = weight;
    } else if (weight) {
      element.number = to_double(*weight, "ERR One or more scores can't be converted into double");
    }
  }
  const auto precedes = [&](const Element& a, const Element& b) {
    const auto order = std::tie(a.number, a.text, a.name) <=> std::tie(b.number, b.text, b.name);
    return request.descending ? std::is_gt(order) : std::is_lt(order);
  };
  const auto [first, count] = request.window(elements.size());
  const std::span<Element> window = elements.subspan(first, count);
  if (first > 0) std::ranges::nth_element(elements, window.begin(), precedes);
  std::nth_element(window.begin(), window.end(), elements.end(), precedes);
  std::ranges::sort(window, precedes);
  return window;
}

// With GET, a short request can fetch far more than the server holds.
void check_fetched(size_t bytes, const Call& call) {
  const bool is_replayed = call.client.role == Client::Role::Primary;
  if (!is_replayed && std::cmp_greater(bytes, call.settings.proto_max_bulk_len)) {
    fail("ERR the result of SORT with GET exceeds proto-max-bulk-len");
  }
}

template <bool MayStore>
void sort(Call& call) {
  SortRequest request(call.args, MayStore);
  if (((request.by && request.sorts) || request.gets) &&
      !call.client.user->reads_every_key(call.command, call.args)) {
    fail("ERR {} option of SORT denied due to insufficient ACL permissions.",
         request.by && request.sorts ? "BY" : "GET");
  }
  Key key = call.database.read(call.args[1]);
  std::vector<Element> elements = elements_of(key, request);
  std::span<Element> window = elements;
  Lookup lookup(call.database);
  if (key && key.type() == ValueType::Set && !request.sorts) {
    // A set has no order of its own that a replay would share.
    request.sorts = request.alphabetic = true;
    request.by.reset();
  }
  if (request.sorts) window = sort_window(elements, request, lookup);

  const auto for_each_value = [&](auto visit) {
    for (const Element& element : window) {
      for (const std::string_view pattern : request.patterns) visit(lookup(pattern, element.name));
    }
  };
  const size_t count = window.size() * request.patterns.size();
  constexpr size_t kBytesPerValue = 8;
  size_t fetched_bytes = count * kBytesPerValue;
  if (request.gets) check_fetched(fetched_bytes, call);
  if (!request.destination) {
    call.reply.array(count);
    return for_each_value(
        [&](Value value) { value ? call.reply.bulk(*value) : call.reply.null(); });
  }
  Draft draft(call.keyspace);
  Builder result(draft.key(), ValueType::List);
  for_each_value([&](Value value) {
    const std::string_view item = value.value_or("");
    if (request.gets) check_fetched(fetched_bytes += item.size(), call);
    result.push(item);
  });
  result.finish();
  Key target = call.database.write(*request.destination);
  draft.store_as(target, "sortstore");
  call.reply.integer(count);
}

// The last STORE counts.
KeySpec::Positions find_destination(Arguments arguments) {
  KeySpec::Positions found;
  for (size_t i = 2; i + 1 < arguments.size(); ++i) {
    const std::string_view word = arguments[i];
    if (is_keyword(word, "STORE")) found = {i + 1, i + 2};
    if (is_keyword(word, "STORE") || is_keyword(word, "BY") || is_keyword(word, "GET")) ++i;
  }
  return found;
}

}  // namespace

void add_sort_commands(CommandTable& table) {
  constexpr Categories kSortable = {Category::Set, Category::SortedSet, Category::List,
                                    Category::Dangerous};
  constexpr KeySpec kPatterns = keys_found_by(nullptr, kRO | kAccess);
  // clang-format off
  table.add(Group::Generic, {
    {.name = "sort", .arity = -2, .flags = kWrite | kDenyOom, .categories = kSortable,
     .keys = {kReadFrom, kPatterns, keys_found_by(find_destination, kOW | kUpdate)},
     .since = "1.0.0",
     .syntax = "key [BY pattern:pattern@1] [LIMIT (offset:integer count:integer)]"
               " [GET pattern:pattern@1]... [<ASC | DESC>] [ALPHA] [STORE destination:key@2]",
     .summary = "Sorts a list, set or sorted set, by its items or by other keys.",
     .handler = sort<true>},
    {.name = "sort_ro", .arity = -2, .flags = kReadOnly, .categories = kSortable,
     .keys = {kReadFrom, kPatterns}, .since = "7.0.0",
     .syntax = "key [BY pattern:pattern@1] [LIMIT (offset:integer count:integer)]"
               " [GET pattern:pattern@1]... [<ASC | DESC>] [ALPHA]",
     .summary = "SORT without STORE.", .handler = sort<false>},
  });
  // clang-format on
}

}  // namespace mayfly
