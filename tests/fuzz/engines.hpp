// What the targets that drive an engine share.
#pragma once

#include "commands/test_engine.hpp"
#include "fuzz/target.hpp"

namespace mayfly::test {

// Bounds what one command may build, as SETRANGE and SRANDMEMBER would by their nature.
inline constexpr std::string_view kSmallValues = "proto-max-bulk-len 1mb\n";

// Drops all keys and functions, which is far quicker than a restart.
void wipe(TestEngine& engine);

// Leaves the data of some random requests in the engine, and returns those that changed it.
std::vector<Request> populate(TestEngine& engine, Dice& dice);

std::string snapshot_of(TestEngine& engine, bool compresses);

// Reads the file in pieces of the given size. Returns the complaint, if there is one.
std::string load_snapshot(TestEngine& engine, std::string_view file, size_t piece_bytes);

// `subject` names `copy` in the report of a difference.
void require_same_data(TestClient& copy, TestClient& original, std::string_view subject);

// A snapshot of `engine` must load into `copy`, which then has what `reader` sees in `engine`.
void require_snapshot_loads(TestEngine& engine, TestClient& reader, TestEngine& copy);

}  // namespace mayfly::test
