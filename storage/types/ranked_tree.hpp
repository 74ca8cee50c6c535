// The order of a large sorted set: a B+tree of pointers to the entries of its table.
//
// A leaf is nothing but up to 64 pointers, in a block that is never much larger than they need, so
// the order costs about 9 bytes a member. All else about a node is kept in its parent: where it is,
// how many members lie under it, and its first member with that one's score. So a descent reads no
// entry unless scores tie, and it adds up a rank on the way. Every change is made by rank.
#pragma once

#include <cstdint>
#include <span>

#include "storage/entry.hpp"
#include "storage/function_ref.hpp"
#include "storage/slabs.hpp"
#include "storage/types/score.hpp"

namespace mayfly {

// The value of each entry is a StoredScore, which must not change while the entry is in the tree.
class RankedTree {
 public:
  using Visitor = FunctionRef<void(Entry&)>;
  using Relocator = FunctionRef<Entry&(Entry&)>;

  explicit RankedTree(Slabs& slabs) : slabs_(slabs) {}
  RankedTree(const RankedTree&) = delete;
  RankedTree& operator=(const RankedTree&) = delete;
  ~RankedTree();

  size_t size() const { return root_.count; }
  size_t count_before(const Cut& cut) const;

  // Needs an entry that is in the tree.
  size_t rank_of(const Entry& entry) const;

  // The caller keeps the order.
  void insert(size_t rank, Entry& entry);

  // These need first + count <= size(). erase() visits each entry once the tree is done with it.
  void erase(size_t first, size_t count, Visitor visit);
  void walk(size_t first, size_t count, bool reverse, Visitor visit) const;

  // As in Box. The cursor is a rank, and `relocate` says where each entry is from now on.
  size_t memory_bytes() const { return memory_bytes_; }
  uint64_t compact(uint64_t cursor, Relocator relocate);
  bool release_some();

 private:
  struct Node {
    double first_score = 0;
    Entry* first = nullptr;
    char* block = nullptr;  // Of `width` pointers in a leaf, whose height is 0, or else of Nodes.
    uint64_t width : 8 = 0;
    uint64_t count : 56 = 0;

    std::span<Entry*> entries() const { return {reinterpret_cast<Entry**>(block), width}; }
    std::span<Node> children() const { return {reinterpret_cast<Node*>(block), width}; }
    size_t child_holding(size_t& rank) const;
  };

  static size_t block_bytes(size_t width, unsigned height);
  const Node& leaf_before(const Cut& cut, size_t& rank) const;
  void insert(Node& node, unsigned height, size_t rank, Entry& entry);
  size_t erase_run(Node& node, unsigned height, size_t rank, size_t count, Visitor visit);
  void split(Node& parent, size_t index, unsigned height);
  void merge(Node& parent, size_t index, unsigned height);
  void move_tail(Node& from, size_t index, Node& to, unsigned height);
  char* splice(Node& node, unsigned height, size_t index, size_t erased, size_t inserted);
  static void note_first(Node& node, unsigned height);
  size_t compact_leaf(Node& node, unsigned height, size_t rank, Relocator relocate);
  bool release_last(Node& node, unsigned height);

  Slabs& slabs_;
  Node root_;
  unsigned height_ = 0;
  size_t memory_bytes_ = 0;
};

}  // namespace mayfly
