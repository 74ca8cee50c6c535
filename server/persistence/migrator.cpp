#include "server/persistence/migrator.hpp"

#include <system_error>

#include "conf/settings.hpp"
#include "storage/snapshot/payload.hpp"

namespace mayfly {
namespace {

constexpr Duration kConnectionKeptFor = std::chrono::seconds(1);
constexpr std::string_view kAccepted = "+OK";

[[noreturn]] void fail_refused(std::string_view reply) {
  fail("ERR Target instance replied with error: {}", reply.substr(reply.starts_with('-') ? 1 : 0));
}

// Returns the names of the keys that there is something to restore of.
std::vector<std::string_view> write_restores(Call& call, const Migration& migration,
                                             ReplyWriter& requests) {
  std::vector<std::string_view> names;
  for (const std::string_view name : migration.keys) {
    Key key = call.database.peek(name);
    const auto payload = rdb::dump_value(key, call.settings.rdbcompression);
    if (!payload) continue;
    const Deadline deadline = key.deadline();
    const int64_t ttl =
        deadline.is_set() ? std::max<int64_t>((deadline.time() - call.now()).count(), 1) : 0;
    requests.array(migration.replaces ? 5 : 4);
    requests.bulks("RESTORE", name, IntegerText(ttl), *payload);
    if (migration.replaces) requests.bulk("REPLACE");
    names.push_back(name);
  }
  return names;
}

void delete_migrated(Call& call, std::string_view name) {
  if (Key key = call.database.write(name)) {
    key.erase();
    call.effect("DEL", name);
  }
}

}  // namespace

void Migrator::run(Call& call, const Migration& migration) {
  ReplyWriter restores;
  const std::vector<std::string_view> names = write_restores(call, migration, restores);
  if (names.empty()) return call.reply.status("NOKEY");

  std::optional<std::string> refusal;
  try {
    if (!connection_ || target_ != migration.target || !connection_->is_quiet())
      connect(migration.target);
    send(restores.buffer());
    for (const std::string_view name : names) {
      if (std::string reply = connection_->receive_line(); reply != kAccepted) {
        if (!refusal) refusal = std::move(reply);
      } else if (!migration.copies) {
        delete_migrated(call, name);
      }
    }
  } catch (const std::system_error&) {
    const bool was_connected = std::exchange(connection_, nullptr) != nullptr;
    fail("IOERR error or timeout {}",
         was_connected ? "talking to target instance" : "connecting to the client");
  }
  last_used_ = clock_.steady();
  if (!refusal) return call.reply.ok();
  connection_.reset();
  fail_refused(*refusal);
}

void Migrator::maintain() {
  if (connection_ && clock_.steady() > last_used_ + kConnectionKeptFor) connection_.reset();
}

// It waits for the replies, so that nothing is sent to the wrong database.
void Migrator::connect(const Migration::Target& target) {
  connection_.reset();
  connection_ = host_.converse(target.host, target.port, target.patience);
  target_ = target;

  ReplyWriter requests;
  if (!target.credentials.empty()) {
    requests.array(1 + target.credentials.size());
    requests.bulk("AUTH");
    for (const std::string& word : target.credentials) requests.bulk(word);
  }
  requests.array(2);
  requests.bulks("SELECT", IntegerText(target.database));
  send(requests.buffer());
  for (int owed = target.credentials.empty() ? 1 : 2; owed > 0; --owed) {
    const std::string reply = connection_->receive_line();
    if (reply == kAccepted) continue;
    connection_.reset();
    fail_refused(reply);
  }
}

void Migrator::send(OutputBuffer& bytes) {
  bytes.drain([this](std::string_view piece) { connection_->send(piece); });
}

}  // namespace mayfly
