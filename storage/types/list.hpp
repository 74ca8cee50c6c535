// A list. A small one is a CountedRun of two-ended items. A large one is a Sequence, and stays one.
#pragma once

#include <string_view>

#include "storage/types/counted_run.hpp"
#include "storage/types/sequence.hpp"

namespace mayfly {

// A view of a key that is missing or a list. Changes report nothing, and invalidate all views of
// items. An item that is added must not be such a view.
class List {
 public:
  explicit List(Key& key) : key_(key) {}

  size_t size() const;
  bool empty() const { return size() == 0; }

  // Needs rank < size().
  std::string_view at(size_t rank) const;

  // Calls visit(item) for `count` items, leaving out the `skipped` that are nearest to `from` and
  // going away from there. It stops early if `visit` returns false. They must all exist.
  template <class Visit>
  void walk(End from, size_t skipped, size_t count, Visit visit) const;

  void push(End end, std::string_view item);
  void append(std::string_view run, size_t count);  // Of two-ended items that fit the packed form.
  void insert(size_t rank, std::string_view item);
  void replace(size_t rank, std::string_view item);

  // Needs count <= size().
  void pop(End end, size_t count);

  // Erases up to `limit` copies of `item`, the nearest to `from` first, and returns how many.
  size_t remove(std::string_view item, End from, size_t limit);

 private:
  Sequence& sequence() const;
  size_t offset_of(size_t rank) const { return offset_in(packed_.bytes(), size(), rank); }
  bool stays_packed(std::string_view added);
  void make_long();

  Key& key_;
  CountedRun packed_{key_, ValueType::List};
};

template <class Visit>
void List::walk(End from, size_t skipped, size_t count, Visit visit) const {
  if (count == 0) return;
  const bool is_forward = from == End::Front;
  if (key_.is_boxed()) {
    auto position = sequence().at(is_forward ? skipped : size() - 1 - skipped);
    while (visit(*position) && --count > 0) is_forward ? ++position : --position;
  } else {
    std::string_view rest = is_forward ? packed_.bytes().substr(offset_of(skipped))
                                       : packed_.bytes().substr(0, offset_of(size() - skipped));
    while (count > 0 && visit(take(rest, from))) --count;
  }
}

}  // namespace mayfly
