#include "fuzz/engines.hpp"

#include "fuzz/request_source.hpp"
#include "server/engine.hpp"
#include "storage/snapshot/snapshot.hpp"

namespace mayfly::test {

void wipe(TestEngine& engine) {
  engine.run("SELECT 0");
  engine.run("FLUSHALL SYNC");
  if (!engine.engine().scripts.library_sources().empty()) engine.run("FUNCTION FLUSH");
}

std::vector<Request> populate(TestEngine& engine, Dice& dice) {
  RequestSource& source = RequestSource::instance();
  std::vector<Request> writes;
  for (int attempt = 0; attempt < 8 && writes.size() < 4; ++attempt) {
    for (Request& request : source.related(dice, 40)) {
      const Command* const command = source.command_of(request);
      if (command == nullptr || !command->has(kWrite) || command->has(kBlocking)) continue;
      const Gate& gate = engine.engine().keyspace.gate();
      const uint64_t changes = gate.change_count();
      engine.run_request(request);
      if (gate.change_count() != changes) writes.push_back(std::move(request));
    }
  }
  return writes;
}

std::string load_snapshot(TestEngine& engine, std::string_view file, size_t piece_bytes) {
  std::vector<char> piece;  // A new block each time, so that a view of the last one shows.
  const auto next_piece = [&, rest = file]() mutable {
    piece = std::vector<char>(std::from_range, rest.substr(0, piece_bytes));
    rest.remove_prefix(piece.size());
    return std::string_view(piece);
  };
  try {
    rdb::Decoder input(next_piece, file.size());
    rdb::SnapshotReader reader(input);
    engine.engine().snapshots.load(reader);
    return "";
  } catch (const DataError& error) {
    return error.what();
  }
}

std::string snapshot_of(TestEngine& engine, bool compresses) {
  std::string file;
  rdb::write_snapshot(engine.engine().keyspace,
                      {.libraries = engine.engine().scripts.library_sources(),
                       .compresses = compresses,
                       .keeps_stamps = true},
                      [&](std::string_view bytes) { file += bytes; });
  return file;
}

void require_same_data(TestClient& copy, TestClient& original, std::string_view subject) {
  const auto difference = RequestSource::instance().workload().compare_data(
      [&](const Request& request) { return copy.run_request(request); },
      [&](const Request& request) { return original.run_request(request); }, 0ms);
  require(!difference, "{} differs: {}", subject, difference ? difference->description : "");
  for (TestClient* client : {&copy, &original}) client->run("SELECT 0");
}

void require_snapshot_loads(TestEngine& engine, TestClient& reader, TestEngine& copy) {
  const std::string complaint = load_snapshot(copy, snapshot_of(engine, true), SIZE_MAX);
  require(complaint.empty(), "our own snapshot is refused: {}", complaint);
  require_same_data(copy.client(), reader, "the loaded snapshot");
}

}  // namespace mayfly::test
