// A server either refuses a log and leaves it alone, or starts from it. Once it has started, and
// has cut off a torn end, it can write on, and the next start finds the same data.
//
// An input is a log of one file, or else the files of kLogPaths.
#include <algorithm>
#include <ranges>

#include "fuzz/engines.hpp"
#include "fuzz/request_lines.hpp"
#include "fuzz/request_source.hpp"
#include "server/engine.hpp"
#include "storage/snapshot/snapshot.hpp"

namespace mayfly::test {
namespace {

constexpr std::string_view kLogConfig = "dir /\nappendonly yes\nproto-max-bulk-len 1mb";
constexpr const char* kSingleFile = "/appendonly.aof";
constexpr const char* kLogPaths[] = {"/appendonlydir/appendonly.aof.manifest",
                                     "/appendonlydir/appendonly.aof.1.base.rdb",
                                     "/appendonlydir/appendonly.aof.1.incr.aof", "/dump.rdb"};

using Files = std::map<std::string, std::string>;

Files files_of(std::string_view input) {
  const std::vector<std::string> texts = split_files(input);
  if (texts.size() <= 1) return {{kSingleFile, std::string(input)}};
  Files files{{"/appendonlydir", ""}};
  for (const auto [path, text] : std::views::zip(kLogPaths, texts)) files[path] = text;
  return files;
}

void start_from(TestEngine& engine, const Files& files) {
  engine.host.files = FakeDisk();
  for (const auto& [path, bytes] : files) engine.host.files.put(path, bytes);
  engine.restart(kLogConfig);
}

void check_log(std::string_view input) {
  static TestEngine engine;
  static TestEngine next;
  const Files files = files_of(input);
  const auto require_untouched = [&] {
    require(std::ranges::includes(engine.host.files.files(), files), "a refused log was changed");
  };
  try {
    start_from(engine, files);
  } catch (const DataError&) {
    return require_untouched();
  } catch (const DiskError&) {
    return require_untouched();
  }
  require(!engine.run("SET written later").is_error(), "the server cannot write");
  start_from(next, engine.host.files.files());
  require_same_data(next.client(), engine.client(), "the second start");
}

// A checksum of zero is not checked, so edits to the snapshot get past it.
std::string without_checksum(std::string file) {
  if (rdb::SnapshotReader::recognises(file)) std::fill(file.end() - 8, file.end(), '\0');
  return file;
}

std::string invent_log(Dice& dice) {
  static TestEngine engine;
  start_from(engine, {});
  std::vector<Request> writes = populate(engine, dice);
  std::string input;
  if (dice.one_in(2)) {
    // Redis logs most commands as they came, and may put notes between them.
    if (dice.one_in(3)) input = without_checksum(engine.host.files.contents(kLogPaths[1]));
    if (dice.one_in(3)) input += "#TS:1800000000\r\n";
    if (dice.one_in(3)) {
      writes.insert(writes.begin(), {"MULTI"});
      writes.push_back({"EXEC"});
    }
    for (const Request& request : writes) input += encode_request(request);
    return input;
  }
  if (dice.one_in(3)) engine.run("SAVE");
  for (const std::string path : kLogPaths) {
    if (!engine.host.files.exists(path)) break;
    if (!input.empty()) input += kNextFile;
    input += without_checksum(engine.host.files.contents(path));
  }
  return input;
}

// Most edits to the bytes break the framing, so half of them go to the arguments of one record.
std::string mutate_log(std::string input, Dice& dice) {
  if (dice.one_in(16)) return input.substr(0, dice.below(input.size())).append(dice.below(3), '\0');
  const size_t start = input.find("\n*", dice.below(input.size())) + 1;
  ArgumentBuffer arguments;
  ParseProgress progress;
  const auto [status, size] = RequestParser().parse(std::string_view(input).substr(start),
                                                    {UINT32_MAX}, progress, arguments);
  if (status != RequestParser::Status::Complete || arguments.views.empty() || dice.one_in(2)) {
    return mutate_bytes(std::move(input));
  }
  Request record(arguments.views.begin(), arguments.views.end());
  if (dice.one_in(4)) {
    return input.insert(start + size, encode_request(RequestSource::instance().any(dice)));
  }
  mutate_request(record, dice);
  return input.replace(start, dice.one_in(4) ? 0 : size, encode_request(record));
}

}  // namespace

const Target kLogTarget{"log", 8192, check_log, invent_log, mutate_log};

}  // namespace mayfly::test
