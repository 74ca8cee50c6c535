// Moving keys between servers: DUMP, RESTORE and MIGRATE.
#include <functional>
#include <system_error>

#include "conf/settings.hpp"
#include "server/commands/lifetime.hpp"
#include "server/host.hpp"
#include "server/persistence/persistence_commands.hpp"
#include "storage/draft.hpp"
#include "storage/snapshot/payload.hpp"
#include "storage/types/members.hpp"

namespace mayfly {
namespace {

using std::chrono::milliseconds;

// None if there is nothing left alive in it.
std::optional<std::string> payload_of(const Call& call, Key& key) {
  if (!key || (key.has_timed_members() && Members(key, key.type()).size_up_to(1) == 0)) {
    return std::nullopt;
  }
  return rdb::dump_value(key, call.settings.rdbcompression);
}

void dump(Call& call) {
  Key key = call.database.read(call.args[1]);
  const auto payload = payload_of(call, key);
  payload ? call.reply.bulk(*payload) : call.reply.null();
}

struct RestoreOptions {
  explicit RestoreOptions(Arguments arguments) {
    for (Options options(arguments, 4); !options.done();) {
      if (options.take("REPLACE")) {
        replaces = true;
      } else if (options.take("ABSTTL")) {
        is_absolute = true;
      } else if (!use.frequency && options.take("IDLETIME", 1)) {
        const int64_t seconds = to_integer(options.next());
        if (seconds < 0) fail("ERR Invalid IDLETIME value, must be >= 0");
        use.idle_seconds = seconds;
      } else if (!use.idle_seconds && options.take("FREQ", 1)) {
        const int64_t count = to_integer(options.next());
        if (count < 0 || count > UINT8_MAX) fail("ERR Invalid FREQ value, must be >= 0 and <= 255");
        use.frequency = count;
      } else {
        fail_syntax();
      }
    }
  }

  Deadline deadline_for(const Call& call) const {
    const int64_t ttl = to_integer(call.args[2]);
    if (ttl < 0) fail("ERR Invalid TTL value, must be >= 0");
    if (ttl == 0) return Deadline::never();
    const auto deadline =
        Deadline::after(is_absolute ? WallTime() : call.now(), ttl, milliseconds(1));
    if (!deadline) fail("ERR invalid expire time in 'restore' command");
    return *deadline;
  }

  bool replaces = false;
  bool is_absolute = false;
  SavedUse use;
};

void restore(Call& call) {
  const RestoreOptions options(call.args);
  Key key = call.database.write(call.args[1]);
  if (key && !options.replaces) fail("BUSYKEY Target key name already exists.");
  const Deadline deadline = options.deadline_for(call);
  const auto payload = rdb::Payload::open(call.args[3]);
  if (!payload) fail("ERR DUMP payload version or checksum are wrong");
  if (payload->version() > rdb::kMayflyVersions) require_mayfly_replicas(call);

  Draft draft(call.keyspace);
  try {
    payload->read_value(draft.key(), deadline);
  } catch (const DataError& error) {
    fail("ERR Bad data format: {}", error.what());
  }
  if (!call.gate().leaves_no_time(deadline)) {
    draft.store_anew(key, "restore");
    key.restore_use(options.use);
    call.effect("RESTORE", key.name(), deadline.is_set() ? deadline.unix_milliseconds() : 0,
                call.args[3], "REPLACE", "ABSTTL");
  } else if (key) {
    key.erase();
    call.effect("DEL", key.name());
  }
  call.reply.ok();
}

constexpr size_t kMigratedKey = 3;
constexpr size_t kFirstMigrateOption = 6;

// A password may be any word, so the options have to be followed from the start.
KeySpec::Positions listed_keys(Arguments arguments) {
  for (size_t i = kFirstMigrateOption; i < arguments.size(); ++i) {
    if (is_keyword(arguments[i], "KEYS")) return {i + 1, arguments.size()};
    i += is_keyword(arguments[i], "AUTH") ? 1 : is_keyword(arguments[i], "AUTH2") ? 2 : 0;
  }
  return {};
}

KeySpec::Positions single_key(Arguments arguments) {
  if (arguments.size() <= kMigratedKey || listed_keys(arguments).end != 0) return {};
  return {kMigratedKey, kMigratedKey + 1};
}

struct MigrateRequest {
  explicit MigrateRequest(Arguments arguments) : keys(arguments.subspan(kMigratedKey, 1)) {
    for (Options options(arguments, kFirstMigrateOption); !options.done();) {
      if (options.take("COPY")) {
        copies = true;
      } else if (options.take("REPLACE")) {
        replaces = true;
      } else if (options.take("AUTH")) {
        credentials = options.next(1);
      } else if (options.take("AUTH2")) {
        credentials = options.next(2);
      } else if (options.take("KEYS")) {
        if (!arguments[kMigratedKey].empty()) {
          fail(
              "ERR When using MIGRATE KEYS option, the key argument must be set to the empty "
              "string");
        }
        keys = options.next(options.rest().size());
      } else {
        fail_syntax();
      }
    }
    constexpr int64_t kDefaultPatience = 1000;
    const int64_t timeout = to_integer(arguments[5]);
    patience = milliseconds(timeout > 0 ? std::min<int64_t>(timeout, INT32_MAX) : kDefaultPatience);
    database = to_integer(arguments[4]);
  }

  Arguments keys;
  Arguments credentials;
  int64_t database;
  milliseconds patience;
  bool copies = false;
  bool replaces = false;
};

// A key is deleted only once the target has said that it has it.
class Migration {
 public:
  Migration(Call& call, const MigrateRequest& request) : call_(call), request_(request) {}

  void run(Host& host) {
    for (const std::string_view name : request_.keys) add(name);
    if (sent_.empty()) return call_.reply.status("NOKEY");
    try {
      target_ =
          host.converse(std::string(call_.args[1]), std::string(call_.args[2]), request_.patience);
      introduce();
      transfer();
    } catch (const std::system_error&) {
      fail("IOERR error or timeout {}",
           target_ ? "talking to target instance" : "connecting to the client");
    }
    call_.reply.ok();
  }

 private:
  void add(std::string_view name) {
    Key key = call_.database.peek(name);
    const auto payload = payload_of(call_, key);
    if (!payload) return;
    const Deadline deadline = key.deadline();
    const int64_t ttl =
        deadline.is_set() ? std::max<int64_t>((deadline.time() - call_.now()).count(), 1) : 0;
    restores_.array(request_.replaces ? 5 : 4);
    restores_.bulks("RESTORE", name, IntegerText(ttl), *payload);
    if (request_.replaces) restores_.bulk("REPLACE");
    sent_.push_back(name);
  }

  // Nothing is sent to the wrong database if one of these fails.
  void introduce() {
    ReplyWriter requests;
    if (!request_.credentials.empty()) {
      requests.array(1 + request_.credentials.size());
      requests.bulk("AUTH");
      for (const std::string_view word : request_.credentials) requests.bulk(word);
    }
    requests.array(2);
    requests.bulks("SELECT", IntegerText(request_.database));
    send(requests.buffer());
    if (!request_.credentials.empty()) is_accepted();
    is_accepted();
    fail_if_refused();
  }

  void transfer() {
    send(restores_.buffer());
    for (const std::string_view name : sent_) {
      if (!is_accepted() || request_.copies) continue;
      if (Key key = call_.database.write(name)) {
        key.erase();
        call_.effect("DEL", name);
      }
    }
    fail_if_refused();
  }

  void send(OutputBuffer& bytes) {
    bytes.drain([this](std::string_view piece) { target_->send(piece); });
  }

  bool is_accepted() {
    const std::string line = target_->receive_line();
    if (line != "+OK" && !refusal_) refusal_ = line.substr(line.starts_with('-') ? 1 : 0);
    return line == "+OK";
  }

  void fail_if_refused() const {
    if (refusal_) fail("ERR Target instance replied with error: {}", *refusal_);
  }

  Call& call_;
  const MigrateRequest& request_;
  ReplyWriter restores_;
  std::vector<std::string_view> sent_;
  std::unique_ptr<Conversation> target_;
  std::optional<std::string> refusal_;
};

void migrate(Host& host, Call& call) {
  const MigrateRequest request(call.args);
  Migration(call, request).run(host);
}

}  // namespace

void add_transfer_commands(CommandTable& table, Host& host) {
  constexpr std::string_view kRestoreSyntax =
      "key ttl:integer serialized-value [REPLACE] [ABSTTL] [IDLETIME seconds:integer] "
      "[FREQ frequency:integer]";
  constexpr KeySpec kRestored = key_at(1, kOW | kUpdate);
  constexpr KeyFlags kMoved = kRW | kAccess | kDelete;
  // clang-format off
  constexpr KeySpec kSingle{.flags = kMoved, .first = kMigratedKey, .finder = single_key};
  constexpr KeySpec kListed{.flags = kMoved | kIncomplete, .kind = KeySpec::Kind::Keyword,
                            .first = -2, .last = -1, .keyword = "KEYS", .finder = listed_keys};
  table.add(Group::Generic, {
    {.name = "dump", .arity = 2, .flags = kReadOnly, .keys = {key_at(1, kRO | kAccess)},
     .tips = kVaryingOutput, .since = "2.6.0", .syntax = "key",
     .summary = "Gives a value in the format of snapshots.", .handler = dump},
    {.name = "restore", .arity = -4, .flags = kWrite | kDenyOom,
     .categories = {Category::Dangerous}, .keys = {kRestored}, .since = "2.6.0",
     .syntax = kRestoreSyntax, .summary = "Makes a key from what DUMP gave.", .handler = restore},
    {.name = "migrate", .arity = -6, .flags = kWrite, .categories = {Category::Dangerous},
     .keys = {kSingle, kListed}, .tips = kVaryingOutput, .since = "2.6.0",
     .syntax = R"(host port:integer <key | ""> destination-db:integer timeout:integer [COPY] )"
               "[REPLACE] [<AUTH password | AUTH2 (username password)>] [KEYS key...]",
     .summary = "Moves keys to another server, while all clients wait.",
     .handler = std::bind_front(migrate, std::ref(host))},
  });
  table.add(Group::Server, {
    {.name = "restore-asking", .arity = -4, .flags = kWrite | kDenyOom | kAsking,
     .categories = {Category::Keyspace, Category::Dangerous}, .keys = {kRestored}, .since = "3.0.0",
     .syntax = kRestoreSyntax, .summary = "RESTORE, as a node of a cluster sends it.",
     .handler = restore},
  });
  // clang-format on
}

}  // namespace mayfly
