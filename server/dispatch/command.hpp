// The row that declares a command. Dispatch, COMMAND, prefetching and the docs all read it.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "expire/histogram.hpp"
#include "server/dispatch/categories.hpp"
#include "server/dispatch/key_spec.hpp"

namespace mayfly {

class Call;

// Flags have the meanings, and the order, of those in Redis's COMMAND INFO.
using CommandFlags = uint32_t;
inline constexpr CommandFlags kWrite = 1 << 0;
inline constexpr CommandFlags kReadOnly = 1 << 1;
inline constexpr CommandFlags kDenyOom = 1 << 2;
inline constexpr CommandFlags kAdmin = 1 << 3;
inline constexpr CommandFlags kPubSub = 1 << 4;
inline constexpr CommandFlags kNoScript = 1 << 5;
inline constexpr CommandFlags kBlocking = 1 << 6;
inline constexpr CommandFlags kLoading = 1 << 7;
inline constexpr CommandFlags kStale = 1 << 8;
inline constexpr CommandFlags kSkipMonitor = 1 << 9;
inline constexpr CommandFlags kSkipSlowlog = 1 << 10;
inline constexpr CommandFlags kFast = 1 << 11;
inline constexpr CommandFlags kNoAuth = 1 << 12;
inline constexpr CommandFlags kNoMandatoryKeys = 1 << 13;
inline constexpr CommandFlags kNoAsyncLoading = 1 << 14;
inline constexpr CommandFlags kNoMulti = 1 << 15;
inline constexpr CommandFlags kAllowBusy = 1 << 16;
inline constexpr CommandFlags kAsking = 1 << 17;

// Mayfly's own. A command is brief if its time follows the size of its request, its reply and the
// values that it meets, so that it need not be timed while those are small. kFast implies that.
inline constexpr CommandFlags kBrief = 1 << 24;
inline constexpr CommandFlags kUnbounded = 1 << 25;   // It is not brief, though it is kFast.
inline constexpr CommandFlags kMayWrite = 1 << 26;    // It can have effects, though it is no write.
inline constexpr CommandFlags kNotQueued = 1 << 27;   // It runs at once within MULTI.
inline constexpr CommandFlags kSubscriber = 1 << 28;  // A subscribed RESP2 client may send it.

// What the commands on connections and on the server have in common.
inline constexpr CommandFlags kAnyTime = kLoading | kStale;
inline constexpr CommandFlags kAboutClient = kNoScript | kAnyTime;
inline constexpr CommandFlags kOperator = kAdmin | kNoScript | kAnyTime;

// The groups of COMMAND DOCS. Most bring the ACL category of their name.
enum class Group : uint8_t {
  Generic,
  String,
  List,
  Set,
  SortedSet,
  Hash,
  Stream,
  Bitmap,
  HyperLogLog,
  Geo,
  PubSub,
  Transactions,
  Scripting,
  Connection,
  Server,
  Cluster,
};

// The arguments that name members of the first key's collection, from `first` to the end. A
// negative `first` counts from there. It is only a hint for prefetching.
struct MemberSpec {
  int first = 0;
  int step = 1;
};

// For a command that names no member, but reads through a packed collection.
inline constexpr MemberSpec kAllMembers{INT32_MAX};

// The arguments after the name that are channels, as far as access rules are concerned.
enum class ChannelSpec : uint8_t { None, First, All, Patterns };

// The tips that many commands give to cluster clients and proxies.
inline constexpr std::string_view kVaryingOutput = "nondeterministic_output";
inline constexpr std::string_view kVaryingOrder = "nondeterministic_output_order";
inline constexpr std::string_view kReportOfEachShard =
    "nondeterministic_output request_policy:all_shards response_policy:special";
inline constexpr std::string_view kOnAllShards =
    "request_policy:all_shards response_policy:all_succeeded";
inline constexpr std::string_view kOnAllNodes =
    "request_policy:all_nodes response_policy:all_succeeded";

using Handler = std::function<void(Call&)>;

struct CommandRow {
  // Lower case. A subcommand is "parent|child", and comes after its parent.
  std::string_view name;

  // The number of arguments, the name included; negative for "at least".
  int arity = 0;
  CommandFlags flags = 0;

  // Those that neither the group nor the flags imply.
  Categories categories;
  std::vector<KeySpec> keys;
  MemberSpec members;
  ChannelSpec channels = ChannelSpec::None;

  // Apart by spaces, such as "request_policy:multi_shard response_policy:agg_sum".
  std::string_view tips;

  // The Redis version that introduced the command.
  std::string_view since;

  // The arguments after the name, for COMMAND DOCS and the reference:
  //   TOKEN   name:type   TOKEN name:type   [optional]   <one | other>   (a block)   repeated...
  // A type is key, integer, double, unix-time or pattern; without one, the argument is a string,
  // except that "key" is a key. "[TOKEN name]..." repeats the token too. Keys belong to the key
  // specifications in order, unless "name:key@2" says otherwise.
  std::string_view syntax;
  std::string_view summary;

  // For a call of a script: the flags that follow from those which the script declares.
  std::function<CommandFlags(CommandFlags, Arguments)> flags_for;

  // A command with subcommands needs one only if it can be called without them.
  Handler handler;
};

struct CommandStats {
  uint64_t calls = 0;
  uint64_t rejected_calls = 0;  // Before the handler ran.
  uint64_t failed_calls = 0;
  uint64_t nanoseconds = 0;  // Estimated from samples, for brief commands.
  Histogram latency_nanoseconds;
};

// A row as the table holds it, with its flags and categories completed.
struct Command : CommandRow {
  Group group = Group::Server;
  size_t number = 0;  // Its place in the table.
  const Command* parent = nullptr;
  std::string called;  // What requests call it, after `rename-command`. Empty if they cannot.
  std::vector<Command*> subcommands;
  CommandStats stats;

  bool has(CommandFlags flag) const { return (flags & flag) != 0; }
  bool accepts(size_t argument_count) const {
    const auto count = static_cast<int64_t>(argument_count);
    return arity > 0 ? count == arity : count >= -arity;
  }

  const Command& top_level() const { return parent != nullptr ? *parent : *this; }

  // Without its parent's.
  std::string_view own_name() const { return name.substr(name.find('|') + 1); }

  // Calls visit(index, spec) for each key among `arguments`.
  template <class Visit>
  void for_each_key(Arguments arguments, Visit visit) const {
    for (const KeySpec& spec : keys) {
      if ((spec.flags & kNotKey) != 0) continue;
      const auto [begin, end] = spec.locate(arguments);
      for (size_t index = begin; index < end; index += spec.step) visit(index, spec);
    }
  }
};

}  // namespace mayfly
