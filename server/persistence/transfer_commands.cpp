// Moving keys between servers: DUMP, RESTORE and MIGRATE.
#include "conf/settings.hpp"
#include "server/commands/lifetime.hpp"
#include "server/persistence/migrator.hpp"
#include "server/persistence/persistence_commands.hpp"
#include "storage/draft.hpp"
#include "storage/snapshot/payload.hpp"

namespace mayfly {
namespace {

using std::chrono::milliseconds;

void dump(Call& call) {
  Key key = call.database.read(call.args[1]);
  const auto payload = rdb::dump_value(key, call.settings.rdbcompression);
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
    return to_deadline(call, call.args[2], is_absolute ? kUnixMilliseconds : kMilliseconds);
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

Migration to_migration(Arguments arguments) {
  Migration request{.keys = arguments.subspan(kMigratedKey, 1)};
  Migration::Target& target = request.target;
  const auto name_user = [&](Arguments words) {
    target.credentials.assign(words.begin(), words.end());
  };
  for (Options options(arguments, kFirstMigrateOption); !options.done();) {
    if (options.take("COPY")) {
      request.copies = true;
    } else if (options.take("REPLACE")) {
      request.replaces = true;
    } else if (options.take("AUTH")) {
      name_user(options.next(1));
    } else if (options.take("AUTH2")) {
      name_user(options.next(2));
    } else if (options.take("KEYS")) {
      if (!arguments[kMigratedKey].empty()) {
        fail(
            "ERR When using MIGRATE KEYS option, the key argument must be set to the empty string");
      }
      request.keys = options.next(options.rest().size());
    } else {
      fail_syntax();
    }
  }
  constexpr int64_t kDefaultPatience = 1000;
  const int64_t timeout = to_integer(arguments[5]);
  target.patience =
      milliseconds(timeout > 0 ? std::min<int64_t>(timeout, INT32_MAX) : kDefaultPatience);
  target.database = to_integer(arguments[4]);
  target.host = arguments[1];
  target.port = arguments[2];
  return request;
}

}  // namespace

void add_transfer_commands(CommandTable& table, Migrator& migrator) {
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
     .members = kAllMembers, .tips = kVaryingOutput, .since = "2.6.0", .syntax = "key",
     .summary = "Gives a value in the format of snapshots.", .handler = dump},
    {.name = "restore", .arity = -4, .flags = kWrite | kDenyOom,
     .categories = {Category::Dangerous}, .keys = {kRestored}, .since = "2.6.0",
     .syntax = kRestoreSyntax, .summary = "Makes a key from what DUMP gave.", .handler = restore},
    {.name = "migrate", .arity = -6, .flags = kWrite, .categories = {Category::Dangerous},
     .keys = {kSingle, kListed}, .tips = kVaryingOutput, .since = "2.6.0",
     .syntax = R"(host port:integer <key | ""> destination-db:integer timeout:integer [COPY] )"
               "[REPLACE] [<AUTH password | AUTH2 (username password)>] [KEYS key...]",
     .summary = "Moves keys to another server, while all clients wait.",
     .handler = [&migrator](Call& call) { migrator.run(call, to_migration(call.args)); }},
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
