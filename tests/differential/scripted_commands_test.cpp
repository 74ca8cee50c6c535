// Administrative commands change the connection or the server, so they are compared by fixed
// scripts instead of at random.

#include <algorithm>

#include <gtest/gtest.h>

#include "differential/server_pair.hpp"
#include "protocol/ascii.hpp"
#include "support/workload/workload.hpp"

namespace mayfly::test {
namespace {

// Inline requests, separated by "; ", whose replies are all compared in one way.
struct Passage {
  std::string_view lines;
  Comparison comparison = identical;
};

struct Script {
  const char* name;
  std::vector<Passage> passages;
};

// A map that is identical but for the connection's id.
bool same_greeting(const Replies& replies) {
  const Request fields{"server", "version", "proto", "mode", "role", "modules"};
  return replies.actual.elements.size() == replies.expected.elements.size() && same_type(replies) &&
         std::ranges::all_of(fields, [&](const std::string& field) {
           const RespValue* actual = replies.actual.find(field);
           const RespValue* expected = replies.expected.find(field);
           // Redis comes with a module built in.
           return actual != nullptr &&
                  (field == "modules" ? same_type({*actual, *expected}) : *actual == *expected);
         });
}

const std::vector<Script>& scripts() {
  static const std::vector<Script> all{
      {"Dispatch",
       {{"NOSUCH; nosuch a b; NOSUCH \"a\\r\\nb\"; CLIENT; CLIENT nosuch; CONFIG nosuch x; OBJECT; "
         "COMMAND nosuch; MEMORY nosuch; SLOWLOG nosuch; CLIENT MAINT_NOTIFICATIONS on; PING"}}},
      {"Saving",
       {{"SAVE; SAVE x; BGSAVE x; MULTI; SAVE; EXEC; FUNCTION RESTORE x; FUNCTION RESTORE x y; "
         "MIGRATE 127.0.0.1 1 k 0 10; MIGRATE 127.0.0.1 1 k 0 10 KEYS a; MIGRATE h 1 k x 1; "
         "MIGRATE h 1 k 0 1 AUTH; COMMAND GETKEYS MIGRATE h 1 k 0 1 AUTH KEYS; "
         "COMMAND GETKEYS MIGRATE h 1 '' 0 1 AUTH2 u KEYS KEYS a b"},
        {"LASTSAVE; FUNCTION DUMP; BGSAVE SCHEDULE; BGREWRITEAOF", same_type}}},
      {"Roles",
       {{"ROLE; WAIT 0 0; WAIT 1 1; WAIT x 1; WAIT 1 -1; WAIT 1 x; MULTI; WAIT 1 0; EXEC; "
         "WAITAOF 0 0 0; WAITAOF 1 0 0; WAITAOF 2 0 0; WAITAOF 0 -1 0; FAILOVER; FAILOVER ABORT; "
         "FAILOVER TIMEOUT 0; FAILOVER x; REPLCONF listening-port 1; REPLCONF x; REPLCONF x y; "
         "PSYNC a 1 FAILOVER; MULTI; SYNC; DISCARD; REPLICAOF NO ONE; REPLICAOF 127.0.0.1 x; "
         "SLAVEOF 127.0.0.1 0; SLAVEOF 127.0.0.1 0; SET k v; GET k; WAIT 0 0; WAITAOF 0 0 0; "
         "SYNC; FAILOVER; CONFIG GET replicaof; MULTI; SET k v; EXEC; "
         "EVAL \"#!lua\\nreturn 1\" 0; EVAL \"return redis.pcall('DEL','k')\" 0; "
         "CONFIG SET replica-serve-stale-data no; GET k; PING; ECHO x; REPLICAOF no one; "
         "CONFIG SET min-replicas-to-write 1; SET k v"}}},
      {"FullMemory",
       {{"SET a 1; CONFIG SET maxmemory 1; SET b 1; GET a; EXPIRE a 100; MULTI; GET a; EXEC; "
         "MULTI; SET b 1; EXEC; EVAL \"return redis.pcall('SET','b',1)\" 0; "
         "EVAL \"redis.call('DEL','a') return redis.call('SET','a',2)\" 0; "
         "EVAL \"#!lua\\nreturn 1\" 0; EVAL \"#!lua flags=no-writes\\nreturn 1\" 0; "
         "EVAL \"#!lua flags=allow-oom\\nreturn redis.call('SET','b',1)\" 0; "
         "CONFIG SET maxmemory 0; MULTI; CONFIG SET maxmemory 1; SET c 1; EXEC; "
         "CONFIG SET maxmemory 0 maxmemory-policy allkeys-lfu lfu-log-factor 0; SET f 1; "
         "OBJECT FREQ f; GET f; OBJECT FREQ f; OBJECT IDLETIME f; CONFIG SET maxmemory 1; "
         "SET g 1; DBSIZE"}}},
      {"Help",
       {{"CLIENT HELP; COMMAND HELP; CONFIG HELP; MEMORY HELP; OBJECT HELP; SLOWLOG HELP; "
         "XGROUP HELP; XINFO HELP; MODULE HELP; MODULE LIST; CONFIG HELP x",
         same_type}}},
      {"Hello",
       {{"HELLO; HELLO 3; HELLO; HELLO 2; HELLO 3 SETNAME n AUTH default any", same_greeting},
        {"HELLO 1; HELLO 4; HELLO x; HELLO 2 x; HELLO 2 AUTH a; HELLO 2 SETNAME; "
         "HELLO 2 AUTH nobody x; HELLO 2 SETNAME 'a b'; CLIENT GETNAME; GET missing"}}},
      {"Auth",
       {{"AUTH; AUTH x; AUTH default x; AUTH nobody x; AUTH a b c; CONFIG SET requirepass secret; "
         "PING; RESET; PING; GET; NOSUCH; HELLO; HELLO 3; AUTH wrong; AUTH default wrong; "
         "HELLO 3 AUTH default wrong; AUTH secret; AUTH wrong; GET k; RESET"},
        {"HELLO 3 AUTH default secret", same_greeting},
        {"CONFIG SET requirepass ''; RESET; PING"}}},
      {"Reset",
       {{"SELECT 1; SET k v; CLIENT SETNAME n; RESET x; RESET; GET k; CLIENT GETNAME; QUIT now"}}},
      {"Client",
       {{"CLIENT GETNAME; CLIENT SETNAME n; CLIENT GETNAME; CLIENT SETNAME 'a b'; "
         "CLIENT SETNAME ''; CLIENT GETNAME; CLIENT SETNAME; CLIENT SETINFO lib-name x; "
         "CLIENT SETINFO LIB-VER 1.0; CLIENT SETINFO lib-name 'a b'; CLIENT SETINFO x y; "
         "CLIENT NO-EVICT on; CLIENT NO-EVICT x; CLIENT NO-TOUCH off; CLIENT NO-TOUCH x"},
        {"CLIENT UNBLOCK 99999; CLIENT UNBLOCK x; CLIENT UNBLOCK 1 x; CLIENT UNBLOCK 1 error x"},
        {"CLIENT ID; CLIENT ID x; CLIENT INFO; CLIENT LIST; CLIENT LIST TYPE normal", same_type},
        {"CLIENT LIST TYPE pubsub; CLIENT LIST TYPE x; CLIENT LIST ID 99999; CLIENT LIST ID x; "
         "CLIENT LIST x"},
        {"CLIENT KILL 127.0.0.1:1; CLIENT KILL ID 99999; CLIENT KILL ID 0; CLIENT KILL ID x; "
         "CLIENT KILL TYPE x; CLIENT KILL TYPE replica; CLIENT KILL USER nobody; "
         "CLIENT KILL ADDR 127.0.0.1:1; CLIENT KILL LADDR 127.0.0.1:1; CLIENT KILL SKIPME x; "
         "CLIENT KILL MAXAGE 99999; CLIENT KILL MAXAGE x; CLIENT KILL x y; CLIENT KILL ID 1 x"}}},
      {"Config",
       {{"CONFIG GET hz; CONFIG GET HZ; CONFIG GET save; CONFIG GET appendonly; CONFIG GET nosuch; "
         "CONFIG GET maxclient?; CONFIG GET hz hz; CONFIG GET databases; CONFIG GET; "
         "CONFIG SET hz 20 timeout 100; CONFIG GET hz; CONFIG SET hz 501; CONFIG GET hz; "
         "CONFIG SET proto-max-bulk-len 2mb; CONFIG GET proto-max-bulk-len"},
        {"CONFIG GET hz timeout", unordered},
        {"CONFIG SET hz; CONFIG SET hz 1 timeout; CONFIG SET nosuch 1; CONFIG SET hz x; "
         "CONFIG SET hz 1 hz 2; CONFIG SET databases 4; CONFIG SET protected-mode x; "
         "CONFIG SET hz 30 timeout -1; CONFIG GET hz; CONFIG RESETSTAT; CONFIG REWRITE"}}},
      {"Command",
       {{"COMMAND GETKEYS SET k v; COMMAND GETKEYS MSET a 1 b 2; COMMAND GETKEYS LCS a b; "
         "COMMAND GETKEYS MSETEX 2 a 1 b 2 EX 5; COMMAND GETKEYS MSETEX 9 a 1; "
         "COMMAND GETKEYS OBJECT ENCODING k; COMMAND GETKEYS PING; COMMAND GETKEYS GET; "
         "COMMAND GETKEYS nosuch k; COMMAND GETKEYS"},
        {"COMMAND GETKEYSANDFLAGS RENAME a b; COMMAND GETKEYSANDFLAGS GET k; "
         "COMMAND GETKEYSANDFLAGS SET k v; COMMAND GETKEYSANDFLAGS SET k v GET"},
        {"COMMAND INFO nosuch; COMMAND INFO GET nosuch; COMMAND DOCS nosuch; COMMAND LIST x; "
         "COMMAND LIST FILTERBY x y; COMMAND LIST FILTERBY MODULE x; "
         "COMMAND LIST FILTERBY ACLCAT nosuch"},
        {"COMMAND LIST FILTERBY PATTERN incr*; COMMAND LIST FILTERBY ACLCAT string", unordered},
        {"COMMAND; COMMAND COUNT; COMMAND INFO; COMMAND DOCS", same_type}}},
      {"Slowlog",
       {{"CONFIG SET slowlog-log-slower-than -1; SLOWLOG RESET; SLOWLOG LEN; SLOWLOG GET; "
         "SLOWLOG GET x; SLOWLOG GET -2; SLOWLOG GET 1 2; "
         "CONFIG SET slowlog-log-slower-than 0 slowlog-max-len 2; KEYS a; KEYS b; SLOWLOG LEN"},
        {"SLOWLOG GET; SLOWLOG GET 1; SLOWLOG GET -1; SLOWLOG GET 0", same_shape}}},
      {"Memory",
       {{"SET k v; MEMORY USAGE missing; MEMORY USAGE k SAMPLES x; MEMORY USAGE k SAMPLES -1; "
         "MEMORY USAGE k x; MEMORY PURGE"},
        {"MEMORY USAGE k; MEMORY USAGE k SAMPLES 0; MEMORY STATS; MEMORY DOCTOR; "
         "MEMORY MALLOC-STATS",
         same_type}}},
      {"Server",
       {{"TIME; TIME x; INFO; INFO all; INFO server clients", same_shape},
        {"INFO nosuch; INFO keyspace; INFO cluster; DEBUG SLEEP 0; SHUTDOWN x; "
         "SHUTDOWN SAVE NOSAVE; SHUTDOWN ABORT; SHUTDOWN ABORT NOW"}}},
      {"Transactions",
       {{"EXEC; DISCARD; MULTI; EXEC; MULTI; MULTI; WATCH k; SET k v; INCR k; BLPOP q 0; "
         "BLMOVE q r LEFT LEFT 0; XREAD BLOCK 0 STREAMS s $; SELECT 1; UNWATCH; GET k; EXEC; "
         "MULTI; SET k v; NOSUCH; EXEC; MULTI; GET; DISCARD; MULTI; SHUTDOWN; EXEC; MULTI; EXEC x; "
         "EXEC; MULTI; SET k v; RESET; EXEC; MULTI; MONITOR; SSUBSCRIBE c; EXEC"},
        {"WATCH k; SET k v; MULTI; EXEC; MULTI; EXEC; WATCH k; UNWATCH; DEL k; MULTI; EXEC; "
         "WATCH k; DEL k; FLUSHALL; MULTI; EXEC; SET k v; WATCH k k; FLUSHDB; MULTI; EXEC; "
         "WATCH k; SELECT 1; SET k v; MULTI; EXEC; SELECT 0; WATCH k; SWAPDB 0 1; MULTI; EXEC"}}},
      {"PubSub",
       {{"UNSUBSCRIBE; PUNSUBSCRIBE; SUNSUBSCRIBE; PUBLISH a m; SPUBLISH a m; SUBSCRIBE a; "
         "SUBSCRIBE a; PSUBSCRIBE p*; SSUBSCRIBE s; PING; PING x; GET k; PUBSUB CHANNELS; "
         "PUBSUB CHANNELS b*; PUBSUB CHANNELS a b; PUBSUB SHARDCHANNELS; PUBSUB NUMSUB a s; "
         "PUBSUB SHARDNUMSUB a s; PUBSUB NUMPAT; UNSUBSCRIBE b; UNSUBSCRIBE; PUNSUBSCRIBE p*; "
         "SUNSUBSCRIBE; GET k; MULTI; SUBSCRIBE a; EXEC; RESET; PUBSUB NUMSUB a"},
        {"PUBSUB HELP", same_type}}},
      {"Tracking",
       {{"CLIENT TRACKINGINFO; CLIENT GETREDIR; CLIENT CACHING yes; CLIENT TRACKING x; "
         "CLIENT TRACKING on PREFIX a; CLIENT TRACKING on OPTIN OPTOUT; CLIENT TRACKING on x; "
         "CLIENT TRACKING on BCAST OPTIN; CLIENT TRACKING on REDIRECT 99999; "
         "CLIENT TRACKING on BCAST PREFIX a PREFIX ab; CLIENT TRACKING on BCAST PREFIX b NOLOOP; "
         "CLIENT TRACKING on BCAST PREFIX bc; CLIENT TRACKING on; CLIENT TRACKINGINFO; SET b 1; "
         "CLIENT GETREDIR; CLIENT TRACKING off; CLIENT TRACKING on OPTIN; CLIENT CACHING no; "
         "CLIENT TRACKING on OPTOUT; CLIENT CACHING yes; CLIENT TRACKINGINFO; PING; "
         "CLIENT TRACKINGINFO; RESET; CLIENT TRACKINGINFO"}}},
      {"Pause",
       {{"CLIENT PAUSE x; CLIENT PAUSE -1; CLIENT PAUSE 1 x; CLIENT PAUSE 0; CLIENT PAUSE 5; PING; "
         "CLIENT PAUSE 100000 WRITE; GET k; CLIENT UNPAUSE; SET k v; CLIENT REPLY on; "
         "CLIENT REPLY x"}}},
      {"Latency",
       {{"LATENCY LATEST; LATENCY HISTORY command; LATENCY GRAPH x; LATENCY RESET; "
         "LATENCY RESET x; LATENCY HISTOGRAM get nosuch"},
        {"LATENCY DOCTOR; LATENCY HELP; LATENCY HISTOGRAM", same_type}}},
      {"Rules",
       {{"ACL WHOAMI; ACL CAT; ACL CAT x; ACL LIST; ACL GETUSER default; ACL GETUSER u; ACL SAVE; "
         "ACL LOAD; ACL GENPASS 0; ACL LOG x; ACL LOG; ACL DELUSER default; ACL SETUSER 'a b'; "
         "ACL SETUSER u on >p ~a* %R~b* %W~c* %W~b* &c* +get -set +@hash -hset +config|get "
         "+select|0 (~z* +set); ACL GETUSER u; ACL SETUSER u +config -get clearselectors <p; "
         "ACL LIST; ACL SETUSER u +@all -@dangerous allkeys nopass off; ACL LIST; "
         "ACL SETUSER u reset; ACL LIST; ACL USERS; ACL DELUSER u nobody"},
        {"ACL SETUSER v x; ACL SETUSER v +x; ACL SETUSER v +@x; ACL SETUSER v +config|x; "
         "ACL SETUSER v -select|0; ACL SETUSER v +config|get|x; ACL SETUSER v allkeys ~a; "
         "ACL SETUSER v &* &a; ACL SETUSER v <p; ACL SETUSER v #abc; ACL SETUSER v (~a; "
         "ACL SETUSER v (on); ACL SETUSER v %X~a; ACL SETUSER v %~a; ACL SETUSER v '~a b'; "
         "ACL USERS; ACL SETUSER v -save +cluster|info +@array; ACL GETUSER v"},
        {"ACL GENPASS; ACL GENPASS 5; ACL HELP", same_type},
        {"ACL CAT transaction", unordered}}},
      {"Permissions",
       {{"ACL SETUSER u on >p +@all -flushall -select +select|0 ~a* %R~r* %W~w* &c* (+get ~z); "
         "ACL DRYRUN u FLUSHALL; ACL DRYRUN u GET q; ACL DRYRUN u GET z; ACL DRYRUN u PUBLISH x m; "
         "ACL DRYRUN u nosuch; ACL DRYRUN u GET; ACL DRYRUN nobody GET a; AUTH u wrong; AUTH u p; "
         "ACL WHOAMI; FLUSHALL; SELECT 0; SELECT 1; GET r; SET r 1; SET w 1; SET w 1 GET; GET w; "
         "STRLEN w; MGET a q; GET z; SET z 1; COPY r w; COPY w a; PUBLISH c1 m; PUBLISH x m; "
         "SUBSCRIBE c1 x; PSUBSCRIBE c1*; SORT a BY q*; SORT a GET q*; SORT a GET # BY nosort; "
         "SORT a STORE q; XREAD STREAMS a q 0 0; MULTI; GET q; EXEC; "
         "MULTI; ACL SETUSER u -get resetkeys resetchannels clearselectors; GET a; "
         "PUBLISH c m; EXEC"},
        {"ACL LOG 3", same_shape},
        {"ACL LOG RESET; ACL SETUSER default off; RESET; PING; AUTH default x"}}},
      {"Monitor", {{"MONITOR"}}},
      {"Cluster", {{"CLUSTER INFO; CLUSTER SLOTS; READONLY; READWRITE; ASKING"}}},
  };
  return all;
}

std::vector<std::string> lines_of(const Passage& passage) {
  std::vector<std::string> lines;
  for (std::size_t start = 0; start < passage.lines.size();) {
    lines.emplace_back(passage.lines.substr(start, passage.lines.find("; ", start) - start));
    start += lines.back().size() + 2;
  }
  return lines;
}

class ScriptedCommands : public testing::TestWithParam<int> {};

TEST_P(ScriptedCommands, GiveTheSameReplies) {
  for (const Script& script : scripts()) {
    ServerPair servers(GetParam());
    for (const Passage& passage : script.passages) {
      for (const std::string& line : lines_of(passage)) {
        servers.mayfly.send(line + "\r\n");
        servers.redis.send(line + "\r\n");
        const RespValue actual = servers.mayfly.receive();
        const RespValue expected = servers.redis.receive();
        EXPECT_TRUE(agree(passage.comparison, {actual, expected}))
            << script.name << ": " << line << "\n  Mayfly: " << actual
            << "\n  Redis:  " << expected;
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Resp, ScriptedCommands, testing::Values(2, 3),
                         testing::PrintToStringParamName());

TEST(Coverage, EveryCommandHasARuleOrAScript) {
  std::string calls;
  const auto add = [&](std::string_view call) { calls += '\n' + lowercase(call) + ' '; };
  const Workload workload(0);
  for (const Rule& rule : workload.rules()) add(rule.syntax);
  for (const Script& script : scripts()) {
    for (const Passage& passage : script.passages) std::ranges::for_each(lines_of(passage), add);
  }

  const ServerProcess server(mayfly_binary());
  RespClient client = server.connect();
  for (std::string name : command_names(client)) {
    std::ranges::replace(name, '|', ' ');
    EXPECT_TRUE(calls.contains('\n' + name + ' ')) << "nothing compares " << name << " with Redis";
  }
}

}  // namespace
}  // namespace mayfly::test
