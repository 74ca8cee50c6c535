#include "server/commands/collections/collections.hpp"

#include "conf/settings.hpp"

namespace mayfly {

PickRequest::PickRequest(Arguments arguments, std::string_view keyword)
    : count(to_integer_between(arguments[0], -INT64_MAX, INT64_MAX)) {
  Options options(arguments, 1);
  paired = options.take(keyword);
  options.expect_done();
  if (paired && count > INT64_MAX / 2) fail("ERR value is out of range");
}

// Nothing else bounds the reply to a negative count.
void PickRequest::check_size(const Call& call, const Key& key, size_t member_count) const {
  constexpr int64_t kMaxDraws = 10'000'000;
  if (count >= 0 || member_count == 0) return;
  const size_t bytes = key.is_boxed() ? key.entry().box().memory_bytes() : key.packed().size();
  const auto mean = static_cast<int64_t>(bytes / member_count);
  if (-count > kMaxDraws || (-count > 1 && -count * mean > call.settings.proto_max_bulk_len)) {
    fail("ERR value is out of range");
  }
}

MultiPopRequest::MultiPopRequest(Arguments arguments, std::string_view first,
                                 std::string_view second) {
  const size_t key_count =
      to_integer_between(arguments[0], 1, INT64_MAX, "ERR numkeys should be greater than 0");
  if (key_count + 1 >= arguments.size()) fail_syntax();
  keys = arguments.subspan(1, key_count);
  Options options(arguments, 1 + key_count);
  chose_first = to_choice(options.next(), first, second);
  if (options.take("COUNT", 1)) {
    count = to_integer_between(options.next(), 1, INT64_MAX, "ERR count should be greater than 0");
  }
  options.expect_done();
}

std::optional<Key> first_existing(const Call& call, Arguments names, ValueType type) {
  for (const std::string_view name : names) {
    if (const Key key = call.modify(name, type)) return key;
  }
  return std::nullopt;
}

}  // namespace mayfly
