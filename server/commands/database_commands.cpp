#include "server/clients/client.hpp"
#include "server/commands/databases.hpp"
#include "server/commands/families.hpp"

namespace mayfly {
namespace {

void select(Call& call) {
  call.client.database = database_at(call, to_database_index(call.args[1])).index();
  call.reply.ok();
}

void dbsize(Call& call) {
  call.reply.integer(call.database.table().size());
}

void swapdb(Call& call) {
  const int64_t first = to_database_index(call.args[1], "ERR invalid first DB index");
  const int64_t second = to_database_index(call.args[2], "ERR invalid second DB index");
  Database& database = database_at(call, first);
  if (first != second) database.swap_contents(database_at(call, second));
  call.reply.ok();
}

// The keys are gone at once either way. Only SYNC waits for their memory to be freed.
template <bool All>
void flush(Call& call) {
  Options options(call.args, 1);
  const bool waits = options.take("SYNC");
  if (!waits) options.take("ASYNC");
  options.expect_done();

  All ? call.keyspace.flush_all() : call.database.flush();
  if (waits) call.keyspace.arena().trash.release_all();
  call.reply.ok();
}

}  // namespace

void add_database_commands(CommandTable& table) {
  constexpr Categories kDestructive = {Category::Keyspace, Category::Dangerous};
  // clang-format off
  table.add(Group::Connection, {
    {.name = "select", .arity = 2, .flags = kLoading | kStale | kFast, .since = "1.0.0",
     .syntax = "index:integer", .summary = "Chooses the database that this connection works on.",
     .handler = select},
  });
  table.add(Group::Server, {
    {.name = "dbsize", .arity = 1, .flags = kReadOnly | kFast, .categories = {Category::Keyspace},
     .tips = "request_policy:all_shards response_policy:agg_sum", .since = "1.0.0",
     .summary = "Counts the database's keys, with those that are dead but not yet freed.",
     .handler = dbsize},
    {.name = "swapdb", .arity = 3, .flags = kWrite | kFast, .categories = kDestructive,
     .since = "4.0.0", .syntax = "index1:integer index2:integer",
     .summary = "Exchanges the contents of two databases.", .handler = swapdb},
    {.name = "flushdb", .arity = -1, .flags = kWrite, .categories = kDestructive,
     .tips = kOnAllShards, .since = "1.0.0", .syntax = "[<ASYNC | SYNC>]",
     .summary = "Deletes every key of the database.", .handler = flush<false>},
    {.name = "flushall", .arity = -1, .flags = kWrite, .categories = kDestructive,
     .tips = kOnAllShards, .since = "1.0.0", .syntax = "[<ASYNC | SYNC>]",
     .summary = "Deletes every key of every database.", .handler = flush<true>},
  });
  // clang-format on
}

}  // namespace mayfly
