#include "storage/types/ranked_tree.hpp"

#include <algorithm>

// The narrowing of sums to Node's bit-fields is bounded by kMaxWidth and by memory.
#pragma GCC diagnostic ignored "-Wconversion"

namespace mayfly {
namespace {

constexpr size_t kMaxWidth = 64;
constexpr size_t kMinWidth = kMaxWidth / 4;
constexpr size_t kWidthStep = 4;

double score_of(const Entry& entry) {
  return StoredScore::read(entry.value());
}

// Each entry that is looked at is a cache miss, so eight are fetched at once, twice, where a binary
// search would wait for six in a row.
size_t count_in_leaf(std::span<Entry* const> entries, const Cut& cut) {
  const auto is_before = [&](const Entry* entry) {
    return cut.follows(score_of(*entry), [&] { return entry->key(); });
  };
  size_t count = 0;
  for (const size_t stride : {8, 1}) {
    const size_t end = std::min(entries.size(), count + 8 * stride);
    for (size_t i = count + stride; i <= end; i += stride) {
      prefetch(entries[i - 1]);
      prefetch(reinterpret_cast<const char*>(entries[i - 1]) + 27);
    }
    while (count + stride <= end && is_before(entries[count + stride - 1])) count += stride;
  }
  return count;
}

}  // namespace

// Makes `rank` relative to that child. A rank past the end belongs to the last.
size_t RankedTree::Node::child_holding(size_t& rank) const {
  const std::span<const Node> nodes = children();
  size_t index = 0;
  if (rank <= count / 2) {
    while (index + 1 < nodes.size() && rank >= nodes[index].count) rank -= nodes[index++].count;
    return index;
  }
  size_t start = count;
  for (index = nodes.size() - 1; rank < (start -= nodes[index].count);) --index;
  rank -= start;
  return index;
}

RankedTree::~RankedTree() {
  while (!release_some()) {
  }
}

// The leaf of the last member before the cut, or the first leaf. Adds its first rank to `rank`.
const RankedTree::Node& RankedTree::leaf_before(const Cut& cut, size_t& rank) const {
  const Node* node = &root_;
  for (unsigned height = height_; height > 0; --height) {
    const std::span<const Node> children = node->children();
    const auto later = std::partition_point(children.begin() + 1, children.end(), [&](auto& child) {
      return cut.follows(child.first_score, [&] { return child.first->key(); });
    });
    for (node = children.data(); node != &later[-1]; ++node) rank += node->count;
  }
  return *node;
}

size_t RankedTree::count_before(const Cut& cut) const {
  size_t rank = 0;
  const Node& leaf = leaf_before(cut, rank);
  return rank + count_in_leaf(leaf.entries(), cut);
}

size_t RankedTree::rank_of(const Entry& entry) const {
  size_t rank = 0;
  const auto entries = leaf_before({score_of(entry), entry.key(), true}, rank).entries();
  return rank + (std::ranges::find(entries, &entry) - entries.begin());
}

void RankedTree::insert(size_t rank, Entry& entry) {
  insert(root_, height_, rank, entry);
  if (root_.width <= kMaxWidth) return;
  const Node old_root = root_;
  root_.width = 0;
  new (splice(root_, ++height_, 0, 0, 1)) Node(old_root);
  split(root_, 0, height_ - 1);
}

void RankedTree::insert(Node& node, unsigned height, size_t rank, Entry& entry) {
  if (height == 0) {
    store(splice(node, 0, rank, 0, 1), &entry);
  } else {
    // It joins the member before it, whose leaf the search has just been to.
    size_t within = std::max<size_t>(rank, 1) - 1;
    const size_t index = node.child_holding(within);
    insert(node.children()[index], height - 1, rank == 0 ? 0 : within + 1, entry);
    if (node.children()[index].width > kMaxWidth) split(node, index, height - 1);
  }
  ++node.count;
  if (rank == 0) note_first(node, height);
}

void RankedTree::erase(size_t first, size_t count, Visitor visit) {
  while (count > 0) {
    count -= erase_run(root_, height_, first, count, visit);
    if (height_ > 0 && root_.width == 1) {
      const Node only_child = root_.children()[0];
      splice(root_, height_--, 0, 1, 0);
      root_ = only_child;
    }
  }
}

// Erases as many of the `count` as lie in one leaf, and returns their number.
size_t RankedTree::erase_run(Node& node, unsigned height, size_t rank, size_t count,
                             Visitor visit) {
  if (height == 0) {
    count = std::min<size_t>(count, node.width - rank);
    for (Entry* entry : node.entries().subspan(rank, count)) prefetch(entry);
    for (Entry* entry : node.entries().subspan(rank, count)) visit(*entry);
    splice(node, 0, rank, count, 0);
  } else {
    size_t within = rank;
    const size_t index = node.child_holding(within);
    count = erase_run(node.children()[index], height - 1, within, count, visit);
    if (node.children()[index].width < kMinWidth) {
      merge(node, std::min<size_t>(index, node.width - 2), height - 1);
    }
  }
  node.count -= count;
  if (rank == 0) note_first(node, height);
  return count;
}

void RankedTree::walk(size_t first, size_t count, bool reverse, Visitor visit) const {
  while (count > 0) {
    size_t rank = reverse ? first + count - 1 : first;
    const Node* node = &root_;
    for (unsigned height = height_; height > 0; --height) {
      node = &node->children()[node->child_holding(rank)];
    }
    const size_t size = std::min<size_t>(count, reverse ? rank + 1 : node->width - rank);
    const auto run = node->entries().subspan(reverse ? rank + 1 - size : rank, size);
    for (Entry* entry : run) prefetch(entry);
    for (size_t i = 0; i < size; ++i) visit(*run[reverse ? size - 1 - i : i]);
    if (!reverse) first += size;
    count -= size;
  }
}

// `height` is that of the children, here and in merge().
void RankedTree::split(Node& parent, size_t index, unsigned height) {
  Node& right = *new (splice(parent, height + 1, index + 1, 0, 1)) Node;
  Node& left = parent.children()[index];
  move_tail(left, left.width / 2, right, height);
}

// Joins a child with the next, and shares them out again if they are too many.
void RankedTree::merge(Node& parent, size_t index, unsigned height) {
  move_tail(parent.children()[index + 1], 0, parent.children()[index], height);
  splice(parent, height + 1, index + 1, 1, 0);
  if (parent.children()[index].width > kMaxWidth) split(parent, index, height);
}

void RankedTree::move_tail(Node& from, size_t index, Node& to, unsigned height) {
  const size_t width = from.width - index;
  if (width == 0) return;
  char* const room = splice(to, height, to.width, 0, width);
  size_t count = width;
  if (height == 0) {
    std::ranges::copy(from.entries().last(width), reinterpret_cast<Entry**>(room));
  } else {
    std::ranges::copy(from.children().last(width), reinterpret_cast<Node*>(room));
    count = 0;
    for (const Node& child : from.children().last(width)) count += child.count;
  }
  splice(from, height, index, width, 0);
  from.count -= count;
  to.count += count;
  note_first(to, height);
}

size_t RankedTree::block_bytes(size_t width, unsigned height) {
  const size_t capacity = (width + kWidthStep - 1) / kWidthStep * kWidthStep;
  return capacity * (height == 0 ? sizeof(void*) : sizeof(Node));
}

// Replaces `erased` of a node's items with room for `inserted` ones, and returns that room.
char* RankedTree::splice(Node& node, unsigned height, size_t index, size_t erased,
                         size_t inserted) {
  const size_t item = height == 0 ? sizeof(void*) : sizeof(Node);
  const size_t tail = node.width - index - erased;
  const size_t old_bytes = block_bytes(node.width, height);
  const size_t new_bytes = block_bytes(index + inserted + tail, height);
  char* const old_block = node.block;
  if (new_bytes != old_bytes) {
    node.block = new_bytes == 0 ? nullptr : static_cast<char*>(slabs_.allocate(new_bytes));
    std::copy_n(old_block, index * item, node.block);
    memory_bytes_ += new_bytes - old_bytes;
  }
  if (tail > 0) {
    std::memmove(node.block + (index + inserted) * item, old_block + (index + erased) * item,
                 tail * item);
  }
  if (new_bytes != old_bytes && old_bytes > 0) slabs_.free(old_block, old_bytes);
  node.width = index + inserted + tail;
  return node.block + index * item;
}

void RankedTree::note_first(Node& node, unsigned height) {
  if (node.width == 0) return;
  node.first = height == 0 ? node.entries()[0] : node.children()[0].first;
  node.first_score = height == 0 ? score_of(*node.first) : node.children()[0].first_score;
}

uint64_t RankedTree::compact(uint64_t cursor, Relocator relocate) {
  if (cursor < size()) cursor += compact_leaf(root_, height_, cursor, relocate);
  return cursor < size() ? cursor : 0;
}

// Relocates the path to a rank and the entries of its leaf. Returns how far the next leaf is.
size_t RankedTree::compact_leaf(Node& node, unsigned height, size_t rank, Relocator relocate) {
  node.block = static_cast<char*>(slabs_.relocate(node.block, block_bytes(node.width, height)));
  size_t distance = node.width - rank;
  if (height == 0) {
    for (Entry* entry : node.entries()) prefetch(entry);
    for (Entry*& entry : node.entries()) entry = &relocate(*entry);
  } else {
    Node& child = node.children()[node.child_holding(rank)];
    distance = compact_leaf(child, height - 1, rank, relocate);
  }
  note_first(node, height);
  return distance;
}

bool RankedTree::release_some() {
  return release_last(root_, height_);
}

// Frees the last node above the leaves, with its leaves, and says whether nothing is left.
bool RankedTree::release_last(Node& node, unsigned height) {
  if (height > 1) {
    if (node.width > 0 && release_last(node.children().back(), height - 1)) {
      splice(node, height, node.width - 1, 1, 0);
    }
    return node.width == 0;
  }
  if (height == 1) {
    for (Node& leaf : node.children()) release_last(leaf, 0);
  }
  splice(node, height, 0, node.width, 0);
  return true;
}

}  // namespace mayfly
