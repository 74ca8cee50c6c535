#include "server/dispatch/key_spec.hpp"

#include "protocol/ascii.hpp"
#include "protocol/numbers.hpp"

namespace mayfly {

KeySpec::Positions KeySpec::search(Arguments arguments) const {
  const size_t size = arguments.size();
  if (finder != nullptr) return finder(arguments);
  if (kind == Kind::Unknown) return {};

  size_t begin = first + 1;
  if (begin >= size) return {};
  if (kind == Kind::Counted) {
    const auto count = static_cast<size_t>(parse_integer(arguments[first]).value_or(0));
    const size_t end = begin + (count - 1) * step + 1;
    return count > 0 && count <= size && end <= size ? Positions{begin, end} : Positions{};
  }
  while (begin < size && !equals_ignoring_case(arguments[begin - 1], keyword)) ++begin;
  if (begin == size) return {};
  return {begin, begin + (last < 0 ? (size - begin) / 2 : 1)};
}

}  // namespace mayfly
