#include <bit>
#include <functional>

#include "protocol/glob.hpp"
#include "server/admin/families.hpp"
#include "server/commands/arguments.hpp"
#include "server/dispatch/usage.hpp"
#include "server/scripting/function_libraries.hpp"
#include "server/scripting/script_cache.hpp"
#include "server/scripting/scripts.hpp"
#include "server/scripting/sha1.hpp"
#include "storage/snapshot/payload.hpp"

namespace mayfly {
namespace {

constexpr std::string_view kNoSuchScript = "NOSCRIPT No matching script. Please use EVAL.";
constexpr std::string_view kEngine = "LUA";

struct Inputs {
  Arguments keys;
  Arguments arguments;
};

Inputs parse_inputs(const Call& call, std::string_view bad_count = kNotAnInteger) {
  const int64_t count = to_integer(call.args[2], bad_count);
  const Arguments rest = call.args.subspan(3);
  if (count > std::ssize(rest)) fail("ERR Number of keys can't be greater than number of args");
  if (count < 0) fail("ERR Number of keys can't be negative");
  return {rest.first(count), rest.subspan(count)};
}

// Closing a Lua state is quick, so both modes do it at once.
bool has_valid_flush_mode(const Call& call) {
  Options options(call.args, 2);
  if (!options.take("SYNC")) options.take("ASYNC");
  return options.done();
}

void eval(Scripts& scripts, Call& call) {
  const auto [keys, arguments] = parse_inputs(call);
  scripts.cache().run(call, scripts.cache().add(call.args[1], false), keys, arguments);
}

void evalsha(Scripts& scripts, Call& call) {
  if (call.args[1].size() != kSha1Digits) fail("{}", kNoSuchScript);
  const auto [keys, arguments] = parse_inputs(call);
  const auto script = scripts.cache().find(call.args[1]);
  if (!script) fail("{}", kNoSuchScript);
  scripts.cache().run(call, *script, keys, arguments);
}

void fcall(Scripts& scripts, Call& call) {
  const auto* const function = scripts.libraries().find(call.args[1]);
  if (function == nullptr) fail("ERR Function not found");
  const auto [keys, arguments] = parse_inputs(call, "ERR Bad number of keys provided");
  scripts.libraries().run(call, *function, keys, arguments);
}

template <ScriptKind kind>
void kill(Scripts& scripts, Call& call) {
  scripts.runner().kill(kind);
  call.reply.ok();
}

void script_load(Scripts& scripts, Call& call) {
  call.reply.bulk(scripts.cache().add(call.args[2], true)->routine.name);
}

void script_exists(Scripts& scripts, Call& call) {
  const Arguments shas = call.args.subspan(2);
  call.reply.array(shas.size());
  for (const std::string_view sha : shas) call.reply.integer(scripts.cache().find(sha).has_value());
}

void script_flush(Scripts& scripts, Call& call) {
  if (!has_valid_flush_mode(call)) fail("ERR SCRIPT FLUSH only support SYNC|ASYNC option");
  scripts.flush_scripts();
  call.reply.ok();
}

void script_debug(Call& call) {
  if (is_keyword(call.args[2], "YES") || is_keyword(call.args[2], "SYNC")) {
    fail("ERR Mayfly has no Lua debugger");
  }
  if (!is_keyword(call.args[2], "NO")) fail("ERR Use SCRIPT DEBUG YES/SYNC/NO");
  call.reply.ok();
}

void function_load(Scripts& scripts, Call& call) {
  const Arguments options = call.args.subspan(2, call.args.size() - 3);
  for (const std::string_view option : options) {
    if (!is_keyword(option, "REPLACE")) fail("ERR Unknown option given: {}", option);
  }
  const std::string name = scripts.libraries().load(call.args.back(), !options.empty());
  call.gate().count_change();
  call.reply.bulk(name);
}

void function_delete(Scripts& scripts, Call& call) {
  if (!scripts.libraries().remove(call.args[2])) fail("ERR Library not found");
  call.gate().count_change();
  call.reply.ok();
}

void function_flush(Scripts& scripts, Call& call) {
  if (call.args.size() > 3) fail_subcommand(call.args[0], call.args[1]);
  if (!has_valid_flush_mode(call)) fail("ERR FUNCTION FLUSH only supports SYNC|ASYNC option");
  scripts.flush_libraries();
  call.gate().count_change();
  call.reply.ok();
}

void function_dump(Scripts& scripts, Call& call) {
  call.reply.bulk(rdb::dump_libraries(scripts.library_sources(), call.settings.rdbcompression));
}

void function_restore(Scripts& scripts, Call& call) {
  using enum Scripts::Restoring;
  if (call.args.size() > 4) fail_subcommand(call.args[0], call.args[1]);
  Options options(call.args, 3);
  const auto policy = options.take("FLUSH") ? Flush : options.take("REPLACE") ? Replace : Append;
  options.take("APPEND");
  if (!options.done()) {
    fail("ERR Wrong restore policy given, value should be either FLUSH, APPEND or REPLACE.");
  }
  const auto payload = rdb::Payload::open(call.args[2]);
  if (!payload) fail("ERR DUMP payload version or checksum are wrong");
  try {
    scripts.restore_libraries(payload->read_libraries(), policy);
  } catch (const DataError& error) {
    fail("ERR {}", error.what());
  }
  call.gate().count_change();
  call.reply.ok();
}

void describe(const FunctionLibraries::Function& function, ReplyWriter& reply) {
  reply.map(3);
  reply.bulks("name", function.routine.name, "description");
  function.description ? reply.bulk(*function.description) : reply.null();
  reply.bulk("flags");
  const ScriptFlags flags = function.routine.flags.value_or(0);
  reply.set(std::popcount(flags));
  for (const std::string_view name : kScriptFlagNames) {
    if ((flags & script_flag_named(name)) != 0) reply.status(name);
  }
}

void function_list(Scripts& scripts, Call& call) {
  bool with_code = false;
  std::optional<std::string_view> pattern;
  for (Options options(call.args, 2); !options.done();) {
    if (!with_code && options.take("WITHCODE")) {
      with_code = true;
    } else if (!pattern && options.take("LIBRARYNAME")) {
      if (options.done()) fail("ERR library name argument was not given");
      pattern = options.next();
    } else {
      fail("ERR Unknown argument {}", options.next());
    }
  }
  const auto matches = [&](const auto& entry) {
    return !pattern || glob_matches(*pattern, entry.first, LetterCase::Ignored);
  };
  call.reply.array(std::ranges::count_if(scripts.libraries().all(), matches));
  for (const auto& entry : scripts.libraries().all()) {
    if (!matches(entry)) continue;
    const auto& [name, library] = entry;
    call.reply.map(with_code ? 4 : 3);
    call.reply.bulks("library_name", name, "engine", kEngine, "functions");
    call.reply.array(library.functions.size());
    for (const auto& [key, function] : library.functions) describe(function, call.reply);
    if (with_code) call.reply.bulks("library_code", library.source);
  }
}

void function_stats(Scripts& scripts, Call& call) {
  const Runner::Run* const run = scripts.runner().running(ScriptKind::Function);
  call.reply.map(2);
  call.reply.bulk("running_script");
  if (run == nullptr) {
    call.reply.null();
  } else {
    call.reply.map(3);
    call.reply.bulks("name", run->routine.name, "command");
    call.reply.bulk_array(run->call.args);
    call.reply.field("duration_ms", scripts.runner().elapsed() / std::chrono::milliseconds(1));
  }
  call.reply.bulk("engines");
  call.reply.map(1);
  call.reply.bulk(kEngine);
  call.reply.map(2);
  call.reply.field("libraries_count", scripts.libraries().all().size());
  call.reply.field("functions_count", scripts.libraries().function_count());
}

using ScriptHandler = void (*)(Scripts&, Call&);

Handler with(Scripts& scripts, ScriptHandler handler) {
  return [&scripts, handler](Call& call) { handler(scripts, call); };
}

using Declaration = std::optional<ScriptFlags>;

Declaration of_source(Scripts& /*scripts*/, std::string_view source) {
  try {
    return parse_script_header(source).flags;
  } catch (const CommandError&) {
    return std::nullopt;  // The command will say so.
  }
}

Declaration of_sha(Scripts& scripts, std::string_view sha) {
  const auto script = scripts.cache().find(sha);
  return script ? (*script)->routine.flags : std::nullopt;
}

Declaration of_function(Scripts& scripts, std::string_view name) {
  const auto* const function = scripts.libraries().find(name);
  return function != nullptr ? function->routine.flags : std::nullopt;
}

// A script that declares flags is admitted or refused as a whole, like any other command.
auto flags_by(Scripts& scripts, Declaration (*declared_by)(Scripts&, std::string_view)) {
  return [&scripts, declared_by](CommandFlags flags, Arguments arguments) {
    const Declaration declared = declared_by(scripts, arguments[1]);
    if (!declared) return flags;
    const auto declares = [&](ScriptFlags any) { return (*declared & any) != 0; };
    return (flags & ~(kMayWrite | kStale)) | (declares(kNoWrites) ? 0 : kWrite) |
           (declares(kNoWrites | kAllowOom) ? 0 : kDenyOom) | (declares(kAllowStale) ? kStale : 0);
  };
}

void add_calling_commands(CommandTable& table, Scripts& scripts) {
  constexpr CommandFlags kCalls = kNoScript | kStale | kSkipMonitor | kNoMandatoryKeys;
  constexpr KeySpec kAnyUse = counted_keys(2, kRW | kAccess | kUpdate);
  constexpr KeySpec kOnlyRead = counted_keys(2, kRO | kAccess);
  constexpr std::string_view kSource = "script numkeys:integer [key...] [arg...]";
  constexpr std::string_view kSha = "sha1 numkeys:integer [key...] [arg...]";
  constexpr std::string_view kName = "function numkeys:integer [key...] [arg...]";
  // clang-format off
  table.add(Group::Scripting, {
    {.name = "eval", .arity = -3, .flags = kCalls | kMayWrite, .keys = {kAnyUse}, .since = "2.6.0",
     .syntax = kSource, .summary = "Runs a Lua script.",
     .flags_for = flags_by(scripts, of_source), .handler = with(scripts, eval)},
    {.name = "eval_ro", .arity = -3, .flags = kCalls | kReadOnly, .keys = {kOnlyRead},
     .since = "7.0.0", .syntax = kSource, .summary = "Runs a Lua script that may not write.",
     .flags_for = flags_by(scripts, of_source), .handler = with(scripts, eval)},
    {.name = "evalsha", .arity = -3, .flags = kCalls | kMayWrite, .keys = {kAnyUse},
     .since = "2.6.0", .syntax = kSha, .summary = "Runs a cached script, named by its SHA-1.",
     .flags_for = flags_by(scripts, of_sha), .handler = with(scripts, evalsha)},
    {.name = "evalsha_ro", .arity = -3, .flags = kCalls | kReadOnly, .keys = {kOnlyRead},
     .since = "7.0.0", .syntax = kSha, .summary = "Runs a cached script that may not write.",
     .flags_for = flags_by(scripts, of_sha), .handler = with(scripts, evalsha)},
    {.name = "fcall", .arity = -3, .flags = kCalls | kMayWrite, .keys = {kAnyUse}, .since = "7.0.0",
     .syntax = kName, .summary = "Calls a function of a loaded library.",
     .flags_for = flags_by(scripts, of_function), .handler = with(scripts, fcall)},
    {.name = "fcall_ro", .arity = -3, .flags = kCalls | kReadOnly, .keys = {kOnlyRead},
     .since = "7.0.0", .syntax = kName, .summary = "Calls a function that is flagged no-writes.",
     .flags_for = flags_by(scripts, of_function), .handler = with(scripts, fcall)},
  });
  // clang-format on
}

constexpr std::string_view kOnAnyShard = "request_policy:all_shards response_policy:one_succeeded";

void add_script_command(CommandTable& table, Scripts& scripts) {
  // clang-format off
  table.add(Group::Scripting, {
    {.name = "script", .arity = -2, .since = "2.6.0", .summary = "Manages the cache of scripts."},
    {.name = "script|debug", .arity = 3, .flags = kNoScript, .since = "3.2.0",
     .syntax = "<YES | SYNC | NO>", .summary = "Accepts NO. There is no debugger.",
     .handler = script_debug},
    {.name = "script|exists", .arity = -3, .flags = kNoScript,
     .tips = "request_policy:all_shards response_policy:agg_logical_and", .since = "2.6.0",
     .syntax = "sha1...", .summary = "Tells which scripts are cached.",
     .handler = with(scripts, script_exists)},
    {.name = "script|flush", .arity = -2, .flags = kNoScript, .tips = kOnAllNodes,
     .since = "2.6.0", .syntax = "[<ASYNC | SYNC>]", .summary = "Forgets every script.",
     .handler = with(scripts, script_flush)},
    {.name = "script|kill", .arity = 2, .flags = kNoScript | kAllowBusy, .tips = kOnAnyShard,
     .since = "2.6.0", .summary = "Stops a busy script that has not written.",
     .handler = with(scripts, kill<ScriptKind::Eval>)},
    {.name = "script|load", .arity = 3, .flags = kNoScript | kStale, .tips = kOnAllNodes,
     .since = "2.6.0", .syntax = "script", .summary = "Caches a script, and returns its SHA-1.",
     .handler = with(scripts, script_load)},
    help_row("script|help", "5.0.0"),
  });
  // clang-format on
}

void add_function_command(CommandTable& table, Scripts& scripts) {
  // clang-format off
  table.add(Group::Scripting, {
    {.name = "function", .arity = -2, .since = "7.0.0",
     .summary = "Manages libraries of functions."},
    {.name = "function|delete", .arity = 3, .flags = kWrite | kNoScript, .tips = kOnAllShards,
     .since = "7.0.0", .syntax = "library-name", .summary = "Removes a library.",
     .handler = with(scripts, function_delete)},
    {.name = "function|dump", .arity = 2, .flags = kNoScript, .since = "7.0.0",
     .summary = "Gives every library in one payload.", .handler = with(scripts, function_dump)},
    {.name = "function|flush", .arity = -2, .flags = kWrite | kNoScript, .tips = kOnAllShards,
     .since = "7.0.0", .syntax = "[<ASYNC | SYNC>]", .summary = "Removes every library.",
     .handler = with(scripts, function_flush)},
    {.name = "function|kill", .arity = 2, .flags = kNoScript | kAllowBusy, .tips = kOnAnyShard,
     .since = "7.0.0", .summary = "Stops a busy function that has not written.",
     .handler = with(scripts, kill<ScriptKind::Function>)},
    {.name = "function|list", .arity = -2, .flags = kNoScript, .tips = kVaryingOrder,
     .since = "7.0.0", .syntax = "[LIBRARYNAME library-name-pattern] [WITHCODE]",
     .summary = "Describes libraries and their functions.",
     .handler = with(scripts, function_list)},
    {.name = "function|load", .arity = -3, .flags = kWrite | kDenyOom | kNoScript,
     .tips = kOnAllShards, .since = "7.0.0", .syntax = "[REPLACE] function-code",
     .summary = "Adds or replaces a library.", .handler = with(scripts, function_load)},
    {.name = "function|restore", .arity = -3, .flags = kWrite | kDenyOom | kNoScript,
     .tips = kOnAllShards, .since = "7.0.0",
     .syntax = "serialized-value [<FLUSH | APPEND | REPLACE>]",
     .summary = "Loads the libraries of such a payload: all of them, or none.",
     .handler = with(scripts, function_restore)},
    {.name = "function|stats", .arity = 2, .flags = kNoScript | kAllowBusy,
     .tips = kReportOfEachShard,
     .since = "7.0.0", .summary = "Shows the running function, and counts the loaded ones.",
     .handler = with(scripts, function_stats)},
    help_row("function|help", "7.0.0"),
  });
  // clang-format on
}

}  // namespace

void add_scripting_commands(CommandTable& table, Scripts& scripts) {
  add_calling_commands(table, scripts);
  add_script_command(table, scripts);
  add_function_command(table, scripts);
}

}  // namespace mayfly
