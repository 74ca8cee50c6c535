#include "server/persistence/log_reader.hpp"

#include "server/dispatch/replayer.hpp"
#include "server/persistence/data_file.hpp"

namespace mayfly {
namespace {

RequestParser::Result parse_one(std::string_view bytes, ArgumentBuffer& arguments) {
  ParseProgress progress;
  return RequestParser().parse(bytes, {.max_bulk_bytes = UINT32_MAX}, progress, arguments);
}

// After a power cut, a file may be as long as it should be and have zeros for its last blocks.
bool ends_in_zeros(std::string_view from_fault, rdb::Decoder& input) {
  while (!input.done()) {
    const std::string_view piece = input.bytes(input.peek().size());
    if (piece.find_first_not_of('\0') != std::string_view::npos) return false;
  }
  const std::string_view written = from_fault.substr(0, from_fault.find_last_not_of('\0') + 1);
  ArgumentBuffer arguments;
  return written.empty() || (written.starts_with('*') && parse_one(written, arguments).status ==
                                                             RequestParser::Status::Incomplete);
}

// A length that damage has raised also runs off the end of the file, but past later commands.
bool swallows_commands(std::string_view unfinished, const CommandTable& commands) {
  const size_t last_start = unfinished.rfind("\r\n*");
  if (last_start == std::string_view::npos) return false;
  const std::string_view last = unfinished.substr(last_start + 2);
  ArgumentBuffer arguments;
  const auto [status, size] = parse_one(last, arguments);
  return status == RequestParser::Status::Complete && size == last.size() &&
         !arguments.views.empty() && commands.resolve_recorded(arguments.views) != nullptr;
}

// Returns the size of what is whole.
uint64_t replay_commands(DataFile& file, Dispatcher& dispatcher) {
  rdb::Decoder& input = file.input();
  Replayer replayer(dispatcher, {"log"});
  InputBuffer pending;
  const auto whole_size = [&] { return input.offset() - pending.unread().size(); };
  try {
    while (!input.done()) {
      pending.append(input.bytes(input.peek().size()));
      pending.consume(replayer.apply(pending.unread()));
    }
  } catch (const ReplayError& error) {
    const uint64_t start = whole_size();
    if (!error.is_in_framing || !ends_in_zeros(pending.unread().substr(error.offset), input)) {
      file.fail_at(start + error.offset, error.what());
    }
    return start + replayer.applied();
  }
  if (swallows_commands(pending.unread().substr(replayer.seen()), dispatcher.parts().commands)) {
    file.fail_at(whole_size() + replayer.seen(),
                 "a length runs past the commands that follow. If they are only part of a torn "
                 "value, truncate the file to this offset");
  }
  return whole_size();
}

}  // namespace

std::optional<TornEnd> replay_log(const std::vector<std::string>& paths, Disk& disk,
                                  Snapshots& snapshots, Dispatcher& dispatcher) {
  uint64_t total = 0;
  for (const std::string& path : paths) total += disk.open(path)->size();
  Snapshots::Loading loading(snapshots, total);

  for (const std::string& path : paths) {
    DataFile file(disk, path, &loading);
    const bool is_first = &path == &paths.front();
    if (is_first &&
        (path.ends_with(".rdb") || rdb::SnapshotReader::recognises(file.input().peek()))) {
      file.load_snapshot(snapshots);
    }
    const uint64_t whole_size = replay_commands(file, dispatcher);
    if (whole_size == file.size()) continue;
    if (&path == &paths.back()) return TornEnd{path, whole_size, file.size()};
    file.fail_at(whole_size, "it ends within a command, and is not the log's last file");
  }
  return std::nullopt;
}

}  // namespace mayfly
