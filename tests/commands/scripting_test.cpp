#include "commands/test_engine.hpp"
#include "protocol/words.hpp"
#include "server/engine.hpp"

namespace mayfly::test {
namespace {

class Scripting : public EngineTest {
 protected:
  void expect_script(const std::string& script, std::string_view reply,
                     Location at = Location::current()) {
    expect("EVAL " + quote(script) + " 0", reply, at);
  }

  void load_library(const std::string& body) {
    expect("FUNCTION LOAD REPLACE " + quote("#!lua name=library\n" + body), "'library'");
  }

  Scripts::Usage usage() { return engine().scripts.usage(); }
};

using Sandbox = Scripting;

// Lists each function and userdata by its path, and each table that takes a write.
constexpr const char* kWalk = R"lua(
  local seen, found = {}, {}
  local function walk(value, path)
    if type(value) == 'table' and not seen[value] then
      seen[value] = true
      if pcall(function() value[1] = true end) or pcall(rawset, value, 1, true) or
         pcall(table.insert, value, 1) or pcall(setmetatable, value, {}) then
        found[#found + 1] = 'writable:' .. path
      end
      local iterate, state = pairs(value)
      walk(state, path .. '(state)')
      walk(getmetatable(value), path .. '(meta)')
      for key, child in iterate, state do
        if key ~= 'server' then walk(child, path .. (path == '' and '' or '.') .. key) end
      end
    elseif type(value) == 'function' or type(value) == 'userdata' or type(value) == 'thread' then
      found[#found + 1] = path
    end
  end
  walk(_G, '')
  for _, value in ipairs{'', 0, true, walk, cjson.null, coroutine.create(walk), server} do
    walk(getmetatable(value), type(value))
  end
  assert(server == redis)
  table.sort(found)
  return table.concat(found, ' ')
)lua";

TEST_F(Sandbox, OnlyTheAllowedIsReachableAndOnlyTheInputsAreWritable) {
  EXPECT_EQ(
      run_request({"EVAL", kWalk, "0"}).text,
      "assert bit.arshift bit.band bit.bnot bit.bor bit.bswap bit.bxor bit.lshift bit.rol bit.ror "
      "bit.rshift bit.tobit bit.tohex cjson.decode cjson.decode_array_with_array_mt "
      "cjson.decode_invalid_numbers cjson.decode_max_depth cjson.encode "
      "cjson.encode_invalid_numbers cjson.encode_keep_buffer cjson.encode_max_depth "
      "cjson.encode_number_precision cjson.encode_sparse_array cjson.new cjson.null cmsgpack.pack "
      "cmsgpack.unpack cmsgpack.unpack_limit cmsgpack.unpack_one collectgarbage coroutine.create "
      "coroutine.resume coroutine.running coroutine.status coroutine.wrap coroutine.yield error "
      "gcinfo getmetatable ipairs loadstring math.abs math.acos math.asin math.atan math.atan2 "
      "math.ceil math.cos math.cosh math.deg math.exp math.floor math.fmod math.frexp math.ldexp "
      "math.log math.log10 math.max math.min math.mod math.modf math.pow math.rad math.random "
      "math.randomseed math.sin math.sinh math.sqrt math.tan math.tanh next os.clock pairs pcall "
      "rawequal rawget rawset redis.acl_check_cmd redis.breakpoint redis.call redis.debug "
      "redis.error_reply redis.log redis.pcall redis.replicate_commands redis.set_repl "
      "redis.setresp redis.sha1hex redis.status_reply select setmetatable string.byte string.char "
      "string.find string.format string.gfind string.gmatch string.gsub string.len string.lower "
      "string.match string.rep string.reverse string.sub string.upper struct.pack struct.size "
      "struct.unpack table.concat table.foreach table.foreachi table.getn table.insert table.maxn "
      "table.remove table.setn table.sort tonumber tostring type unpack writable:ARGV "
      "writable:KEYS xpcall");
}

TEST_F(Sandbox, LoadedCodeAndCoroutinesHaveTheSameGlobals) {
  expect_script("return coroutine.wrap(function() return loadstring('return _G')() end)() == _G",
                ":1");
  expect_script("return loadstring('return dofile')()", "-ERR [string...");
}

TEST_F(Sandbox, BytecodeIsRefused) {
  expect_script("\x1bLuaQ", "-ERR Error compiling script (new function): user_script:1: unex...");
  expect_script("return (select(2, loadstring('\\27LuaQ', '=x'))):sub(1, 22)",
                "'x:1: unexpected symbol'");
}

TEST_F(Sandbox, NothingIsCollectedWhileAChunkIsParsed) {
  expect_script(R"lua(
    local lines = {}
    for i = 1, 20000 do lines[i] = 'x = "' .. i .. 'y"' end
    local source = table.concat(lines, '\n') .. '\nreturn ('
    lines = nil
    local watched = setmetatable({}, {__mode = 'v'})
    collectgarbage()
    watched[1] = {}
    local _, message = loadstring(source, '=name\0 that is interned nowhere else')
    return {watched[1] ~= nil, message:sub(1, 11)}
  )lua",
                "*[:1, 'name:20001:']");
}

TEST_F(Sandbox, SourceSizeIsCapped) {
  expect_script("local s = (' '):rep(2^16):rep(2^10) return (select(2, loadstring(s .. ' ')))",
                "'script is too long'");
}

TEST_F(Sandbox, UnpackCannotOverflow) {
  for (const std::string range : {"0, 2^31 - 1", "-2^31, 2^31 - 1", "-2^31, 0", "1, 8000"}) {
    expect_script("unpack({}, " + range + ")", "-ERR user_script:1: too many results to unpack...");
  }
  expect_script("return select('#', unpack({}, 2^31 - 2, 2^31 - 1))", ":2");
  expect_script(
      "local t = {} for i = 1, 7000 do t[i] = i end return redis.call('rpush', 'l', unpack(t))",
      ":7000");
  expect_script("return #redis.call('lrange', 'l', 0, -1)", ":7000");
}

TEST_F(Sandbox, AScriptLeavesNothingForTheNext) {
  expect_script("cjson.encode_number_precision(2) collectgarbage('stop')", "$nil");
  expect_script("collectgarbage('setpause', 1e6) ARGV.x = 1 setmetatable(KEYS, {})", "$nil");
  expect_script("return {cjson.encode(1.234), next(ARGV) or 0, getmetatable(KEYS) or 0}",
                "*['1.234', :0, :0]");
  expect_script("for i = 1, 1e5 do local t = {i} end return collectgarbage('count') < 1000", ":1");
}

TEST_F(Sandbox, MemoryIsBoundedAndComesBack) {
  std::string script = "local s = ('x'):rep(2^12):rep(2^12) return #(s";
  for (int i = 0; i < 70; ++i) script += " .. s";
  expect_script(script + ")", "-ERR not enough memory");
  EXPECT_LT(usage().script_heap_bytes, 4 << 20);
  expect_script("return 1", ":1");
}

TEST_F(Sandbox, EncodedTextIsBounded) {
  expect_script(
      "local t = {('x'):rep(2^12):rep(2^12)} for i = 1, 12 do t = {t, t} end cmsgpack.pack(t)",
      "-ERR user_script:1: not enough memory...");
}

TEST_F(Scripting, MessagePackKeepsNumbersAtTheEdgeOf64Bits) {
  expect_script("return {cmsgpack.pack(2^64):byte(1, -1)}", "*[:202, :95, :128, :0, :0]");
  for (const char* number : {"2^63", "-2^63", "2^64 - 2^11", "2^64", "2^64 + 2^12", "1e300"}) {
    expect_script(fmt::format("return cmsgpack.unpack(cmsgpack.pack({0})) == {0}", number), ":1");
  }
}

TEST_F(Sandbox, NestingIsBounded) {
  for (const std::string script : {
           "local function f() return 1 + f() end f()",
           "local function f() return string.gsub('a', 'a', f) end f()",
           "local function f() coroutine.wrap(f)() end f()",
           "assert(loadstring(('('):rep(1e5)))",
           "string.find(('a'):rep(3e5), ('a?'):rep(3e5))",
           "for _ in ('a'):gmatch(('a*'):rep(3e5)) do end",
           "cjson.decode_max_depth(1e9) cjson.decode(('['):rep(1e6))",
           "cjson.encode_max_depth(1e9) local t = {} t[1] = t cjson.encode(t)",
           "cmsgpack.unpack(('\\145'):rep(1e6))",
           "local t = {} t[1] = t t[2] = t return t",
           "local t = {} t.map = {[t] = t} return t",
       }) {
    EXPECT_TRUE(run_request({"EVAL", script, "0"}).is_error()) << script;
  }
  expect_script("return (string.find(('?'):rep(1e4), ('?'):rep(1e4), 1, true))", ":1");
}

TEST_F(Scripting, OnlyScriptsThatCameByEvalAreEvicted) {
  const std::string loaded = run("SCRIPT LOAD 'return -1'").text;
  const std::string oldest = run("EVAL \"return redis.sha1hex('return 1')\" 0").text;
  for (int i = 0; i <= 500; ++i) {
    expect_script("return " + std::to_string(i), ":" + std::to_string(i));
    expect_script("return 0", ":0");
  }
  expect("SCRIPT EXISTS " + loaded + " " + oldest, "*[:1, :0]");
  EXPECT_EQ(usage().script_count, 501);
  EXPECT_EQ(usage().evicted_scripts, 2);
}

TEST_F(Scripting, EffectsAreTheCommandsThatWrote) {
  take_effects();
  run("SET first 1");
  take_effects();
  expect_script("redis.call('incr', 'a') redis.call('get', 'a') redis.call('incr', 'b')", "$nil");
  EXPECT_EQ(take_effects(), encode_request({"MULTI"}) + encode_request({"incr", "a"}) +
                                encode_request({"incr", "b"}) + encode_request({"EXEC"}));
}

TEST_F(Scripting, ChangesToLibrariesAreEffects) {
  take_effects();
  run("SET first 1");
  for (const Request& request :
       {Request{"FUNCTION", "LOAD", "#!lua name=a\nredis.register_function('f', redis.log)"},
        Request{"FUNCTION", "DELETE", "a"}, Request{"FUNCTION", "FLUSH"}}) {
    take_effects();
    run_request(request);
    EXPECT_EQ(take_effects(), encode_request(request));
  }
}

TEST_F(Scripting, ThereIsNoDebugger) {
  expect("SCRIPT DEBUG NO", "+OK");
  expect("SCRIPT DEBUG YES", "-ERR Mayfly has no Lua debugger");
}

TEST_F(Scripting, TheCallersPermissionsHold) {
  run("ACL SETUSER u on nopass ~a* +@all -del");
  run("AUTH u any");
  expect_script("return {redis.acl_check_cmd('get', 'a'), redis.acl_check_cmd('get', 'b')}",
                "*[:1, $nil]");
  expect("ACL LOG", "*[]");
  expect_script("return redis.call('del', 'a')", "-ERR ACL failure in script: User u has no...");
  expect_script("return redis.pcall('get', 'b')", "-ERR ACL failure in script: No permissions...");
}

TEST_F(Scripting, TimeStandsStill) {
  clock.set_cost_of_reading(1ms);
  expect_script(
      "redis.call('set', 'k', 'v', 'px', 2) for i = 1, 1e5 do end return redis.call('pttl', 'k')",
      ":2");
}

TEST_F(Scripting, AWriteWakesABlockedClient) {
  TestClient& waiter = connect();
  waiter.send("BLPOP jobs 0\r\n");
  expect_script("redis.call('rpush', 'jobs', 'a') return redis.call('llen', 'jobs')", ":1");
  EXPECT_EQ(waiter.receive().size(), 1);
}

TEST_F(Scripting, LibrariesCanBeCarriedToAnotherServer) {
  load_library("local n = 0 redis.register_function('count', function() n = n + 1 return n end)");
  expect("FUNCTION LOAD REPLACE \"#!lua name=library\\nreturn (\"", "-ERR Error compiling...");
  expect("FCALL count 0", ":1");
  expect("FCALL count 0", ":2");
  TestEngine other;
  other.run_request({"FUNCTION", "RESTORE", run("FUNCTION DUMP").text});
  other.expect("FCALL count 0", ":1");
}

TEST_F(Scripting, ALibraryCannotLoadForeverOrRegisterLater) {
  clock.set_cost_of_reading(10ms);
  expect("FUNCTION LOAD \"#!lua name=a\\nwhile true do end\"",
         "-ERR Error registering functions: ERR FUNCTION LOAD timeout");
  load_library("local add = redis.register_function add('f', function() add('g', add) end)");
  expect("FCALL f 0", "-ERR redis.register_function can only be called on FUNCTION LOAD...");
}

class BusyScript : public Scripting {
 protected:
  BusyScript() { clock.set_cost_of_reading(100ms); }

  TestClient& other_ = connect();
};

TEST_F(BusyScript, YieldsToAKillWhateverItCatches) {
  host.on_serve_others = [&] {
    other_.expect("GET k",
                  "-BUSY Redis is busy running a script. You can only call SCRIPT KILL...");
    other_.expect("FUNCTION KILL", "-BUSY...");
    other_.expect("SCRIPT KILL", "+OK");
  };
  for (const std::string script : {
           "spin()",
           "while true do pcall(spin) end",
           "return pcall(spin)",
           "while true do xpcall(spin, spin) end",
           "while true do xpcall(error, spin) end",
           "while true do coroutine.resume(coroutine.create(spin)) end",
           "coroutine.resume(coroutine.create(spin)) redis.pcall('set', 'k', 'v')",
           "table.sort({1, 2}, spin)",
           "local function f(n) for i = 1, n do coroutine.wrap(f)(n - 1) end end f(30)",
       }) {
    expect_script("local function spin() while true do end end " + script,
                  "-ERR Script killed by user with SCRIPT KILL......");
  }
  expect_script("return redis.call('exists', 'k')", ":0");
}

TEST_F(BusyScript, CannotBeKilledOnceItHasWritten) {
  int pauses = 0;
  host.on_serve_others = [&] {
    ++pauses;
    other_.expect("SCRIPT KILL", "-UNKILLABLE...");
  };
  const std::string script = "redis.call('set', 'k', 'v') for i = 1, 1e5 do end return 1";
  expect_script(script, ":1");
  EXPECT_GT(std::exchange(pauses, 0), 0);

  configure("busy-reply-threshold 0");
  expect_script(script, ":1");
  EXPECT_EQ(pauses, 0);
}

TEST_F(BusyScript, AFunctionShowsInTheStatisticsAndHasItsOwnKill) {
  load_library("redis.register_function('spin', function() while true do end end)");
  host.on_serve_others = [&] {
    other_.expect("FUNCTION STATS",
                  "*['running_script', *['name', 'spin', 'command', *['FCALL', 'spin', '0']...");
    other_.expect("SCRIPT KILL",
                  "-BUSY Redis is busy running a script. You can only call FUNCTION KILL...");
    other_.expect("FUNCTION KILL", "+OK");
  };
  expect("FCALL spin 0", "-ERR Script killed by user...");
}

}  // namespace
}  // namespace mayfly::test
