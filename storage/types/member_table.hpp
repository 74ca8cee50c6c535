#pragma once

#include "storage/table.hpp"

namespace mayfly {

// The members of a large hash, set or sorted set, as entries of a table.
class MemberTable : public Box {
 public:
  explicit MemberTable(Arena& arena) : table(arena), arena_(arena) {}

  // For a collection that also points to the entries: one is about to move or to go, and it is back
  // with the same name and value. `place` is what detach() returned.
  virtual size_t detach(const Entry& /*entry*/) { return 0; }
  virtual void attach(Entry& /*entry*/, size_t /*place*/) {}

  size_t memory_bytes() const override {
    return sizeof *this + table.entry_bytes() + table.structure_bytes() +
           table.expires().memory_bytes();
  }
  const Table* member_table() const final { return &table; }
  bool release_some() override { return table.release_some(); }

  Table table;

 protected:
  Arena& arena() const { return arena_; }

 private:
  Arena& arena_;
};

}  // namespace mayfly
