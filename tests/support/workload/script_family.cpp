#include "support/workload/family.hpp"

namespace mayfly::test {
namespace {

using Scripts = std::vector<std::string>;

// Scripts of one line each.
Scripts lines_of(std::string_view text) {
  Scripts lines;
  for (size_t end = 0; (end = text.find('\n', 1)) != text.npos; text.remove_prefix(end)) {
    lines.emplace_back(text.substr(1, end - 1));
  }
  return lines;
}

constexpr std::string_view kConversions = R"lua(
return
return {1, 'a', {2, {}}, true, false, 3.9, -3.9, nil, 4}
return {2^53, -2^53, 1e18, tostring, cjson.null}
redis.setresp(3) return {true, false}
redis.setresp(3) return redis.call('get', 'script:none')
return {KEYS, ARGV}
table.remove(ARGV, 1) KEYS.x = 1 KEYS[#KEYS + 1] = 'y' return {KEYS, ARGV}
return {KEYS.x or 0, ARGV[9] or 0, setmetatable(ARGV, {__index = function() return 7 end})[9]}
return {{ok = 'a\r\nb'}, {err = 'E x\r\n'}, {err = ''}, {ok = 1}, {1, err = 2}}
return {{double = 1.5}, {double = 1/0}, {big_number = '1\n2'}, {map = {a = {1}}}, {set = {a = 1}}}
return {{verbatim_string = {format = 'md', string = 'a'}}, {verbatim_string = {format = 1}}}
return {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, ok = 'fine'}
return setmetatable({}, {__index = function() return 'x' end})
return {redis.call('echo', 1234567890123456), redis.call('echo', 0.1), redis.call('echo', 1e19)}
return {redis.call('echo', -1/0), redis.call('echo', 1e-7), redis.call('echo', 2^62)}
return {redis.call('ping'), redis.call('ping').ok, type(redis.call('get', 'script:none'))}
return {redis.status_reply('A'), redis.error_reply('a'), redis.error_reply('-A b')}
return {redis.status_reply(), redis.error_reply(1), redis.error_reply('')}
return {redis.sha1hex(''), redis.sha1hex(ARGV[1] or 5), redis.replicate_commands()}
return {redis.REDIS_VERSION, redis.REDIS_VERSION_NUM, redis.LOG_WARNING, redis.REPL_ALL}
return {redis.acl_check_cmd('get', 'a'), redis.log(redis.LOG_DEBUG, 'a', 1)}
math.randomseed(#ARGV) return {math.random(1000), math.random(-5, 5), tostring(math.random())}
return {#{1, nil, 3}, string.format('%.2f %5s', 2.675, 'a'), ('ab'):rep(2), unpack({1, 2, 3}, 2)}
return {loadstring('return 1 + ...')(2), select('#', pcall(unpack, {}, 1, 3))}
local n = 0 for _ in pairs(bit) do n = n + 1 end return {n, type(rawget(_G, 'redis'))}
return coroutine.wrap(function() coroutine.yield(redis.call('ping')) end)()
)lua";

constexpr std::string_view kErrors = R"lua(
return missing
global = 1
redis.call = nil
rawset(_G, 'x', 1)
table.insert(math, 1)
setmetatable(_G, {})
getmetatable('').__index = 1
error('a')
error('a', 0)
error()
error({})
error({err = 'MINE b'})
return nil + 1
return (
return redis.call()
return redis.pcall({})
return redis.call('nope')
return redis.pcall('object', 'nope')
return redis.call('get')
return redis.call('eval', 'return 1', 0)
return redis.call('set', 'a', 'b', 'c')
return redis.pcall('set', 'a', 'b', 'c')
return {select(2, pcall(redis.call, 'set', 'a', 'b', 'c'))}
return {select(2, xpcall(function() redis.call('nope') end, function(e) return e.err end))}
redis.sha1hex()
redis.setresp(4)
redis.set_repl(9)
redis.log(9, 'a')
redis.acl_check_cmd('nope')
redis.acl_check_cmd('get')
math.random(0)
unpack({}, -2^31, 2^31 - 1)
)lua";

constexpr std::string_view kLibraries = R"lua(
return cjson.encode({'/\127\1\200\b"\\', 1e15, 0.1, -7, 0, 12345678901234, {}, {[1.5] = 1}})
return cjson.encode({a = {1, nil, 3}, b = cjson.null, c = true, d = ARGV})
return cjson.encode({1/0})
return cjson.encode({[1] = 1, [100] = 2})
return cjson.encode({[true] = 1})
return cjson.encode({tostring})
local t = {} t[1] = t return cjson.encode(t)
return cjson.encode(cjson.decode(' {"a": [1, 2.5e3, -0.1, null, {"b": false}], "c": []} '))
return cjson.decode('["\\u00e9\\ud83d\\ude00\\u0000\\n\\/", 1234567890123456, "\200"]')
return tostring(cjson.decode('[NaN, -Infinity]')[2])
return cjson.decode('{"a":}')
return cjson.decode('{"a" 1}')
return cjson.decode('{1}')
return cjson.decode('[1 2]')
return cjson.decode('[1,]')
return cjson.decode('1 2')
return cjson.decode('')
return cjson.decode('abc')
return cjson.decode('"abc')
return cjson.decode('"a\\x"')
return cjson.decode(string.rep('[', 1001))
local j = cjson.new() j.encode_number_precision(3) return j.encode({math.pi, 12345, 999})
local j = cjson.new() j.encode_sparse_array(true) return j.encode({[20] = 1})
local j = cjson.new() j.encode_invalid_numbers('null') return j.encode({1/0})
local j = cjson.new() j.decode_array_with_array_mt(true) return j.encode(j.decode('[[], {}]'))
return {cjson.encode_max_depth(), cjson.encode_keep_buffer(), cjson.encode_sparse_array()}
return cmsgpack.pack(1.5, 0.1, 2^53, -1/0, tostring, {}, {a = 1}, -200, 70000, ARGV, {[2] = 1})
local t = {} t[1] = t return cmsgpack.pack(t)
return {cmsgpack.unpack(cmsgpack.pack(ARGV, {1, {2, {}}, 'x'}, -2^40, true))}
return cjson.encode(cmsgpack.unpack(cmsgpack.pack({a = {b = 0.25}})))
return cmsgpack.unpack('\146\1')
return cmsgpack.unpack('\221\255\255\255\255')
return cmsgpack.unpack('\193')
return cmsgpack.unpack('\196\1a')
return {{cmsgpack.unpack_one('\1\2')}, {cmsgpack.unpack_limit('\1\2\3', 2, 1)}}
return cmsgpack.unpack_one('\1\2', 5)
return struct.pack('>i16<I3bBhHlL', -2, 70000, -1, 255, -3, 4, -5, 6)
return struct.pack('fdxc2c0s', 1.5, 0.1, 'abc', 'd', 'e')
return {struct.unpack('>!4bi2xIs<hBc0', struct.pack('>!4bi2xIs<hBc0', -1, -2, 3, 'a', -4, 2, 'bc'))}
return {struct.size('!bdci3'), tostring(struct.unpack('>f', 'x?\192\0\0', 2))}
return struct.pack('z', 1)
return struct.pack('c5', 'a')
return struct.unpack('i', 'a')
return struct.unpack('s', 'a')
return struct.size('c99999999999')
return {bit.tohex(255, -4), bit.tohex(-1, -2^31), bit.tobit(2^32 + 1.5), bit.bswap(1), bit.bnot(0)}
return {bit.band(7, 14, 6), bit.bor(1, 2), bit.bxor(5, 1), bit.lshift(1, 33), bit.rshift(-1, 4)}
return {bit.arshift(-256, 4), bit.rol(2^31, 1), bit.ror(1, 1)}
)lua";

// Each takes one key and one argument.
constexpr std::string_view kUsesOfData = R"lua(
return redis.call('set', KEYS[1], ARGV[1])
return {redis.pcall('get', KEYS[1]), redis.call('type', KEYS[1])}
return {redis.call('append', KEYS[1], ARGV[1]), redis.call('incr', KEYS[1])}
return redis.call('del', KEYS[1])
redis.call('select', 1) return redis.call('set', KEYS[1], 0.5)
redis.call('del', KEYS[1]) redis.call('rpush', KEYS[1], 1, ARGV[1]) error('late')
return redis.call('blpop', KEYS[1], 0)
redis.setresp(3) redis.call('zadd', KEYS[1], 1.5, 'm') return redis.call('zscore', KEYS[1], 'm')
redis.setresp(3) redis.call('hset', KEYS[1], 'f', ARGV[1]) return redis.call('hgetall', KEYS[1])
redis.setresp(3) redis.call('sadd', KEYS[1], 'm') return redis.call('smembers', KEYS[1])
)lua";

Scripts headers() {
  return {"#!lua\nreturn redis.call('set', KEYS[1], 1)",
          "#!lua flags=no-writes,allow-stale\nreturn redis.call('set', KEYS[1], 1)",
          "#!lua flags=no-writes\nreturn redis.call('exists', KEYS[1])",
          "#!lua flags=\nerror('second line')",
          "#!lua flags=no-writes,\nreturn 1",
          "#!lua name=a\nreturn 1",
          "#!python\nreturn 1",
          "#!lua",
          "\x1bLua"};
}

Scripts function_libraries() {
  const std::string first = "#!lua name=first\nredis.register_function";
  const std::string second = "#!lua name=second\nredis.register_function";
  return {first + "('put', function(keys, args) return redis.call('set', keys[1], args[1]) end)",
          first + "('put', function(keys) return redis.call('incr', keys[1]) end)",
          second +
              "{function_name = 'look', description = 'd', flags = {'allow-oom', 'no-writes'}, " +
              "callback = function(keys, args) return {redis.call('exists', keys[1]), args} end}",
          second + "('look', function() return KEYS end)",
          second + "('PUT', function() end) redis.register_function('PUT', function() end)",
          first + "('a-b', function() end)",
          first + "('put')",
          first + "('put', 1)",
          first + "{function_name = 'put'}",
          first + "{flags = {'x'}}",
          first + "(",
          "#!lua name=first\nredis.call('ping')",
          "#!lua name=first\nlocal a = math",
          "#!lua name=first\n",
          "#!lua name=a name=b\n",
          "#!lua\n",
          "#!js name=first\n",
          "return 1"};
}

void define_script_symbols(Grammar& grammar) {
  grammar.define("converting-script", one_of(lines_of(kConversions)));
  grammar.define("failing-script", one_of(lines_of(kErrors)));
  grammar.define("library-script", one_of(lines_of(kLibraries)));
  grammar.define("data-script", one_of(lines_of(kUsesOfData)));
  grammar.define("headed-script", one_of(headers()));
  grammar.define("pure-script", "<converting-script> | <failing-script> | <library-script>");
  grammar.define("own-script-key", one_of({"script:1", "script:2"}));
  grammar.define("script-input", "1 <own-script-key> <short-text>");

  // That of "return 1", in both cases, and some that name nothing.
  grammar.define("known-script", one_of({"return 1"}));
  grammar.define(
      "sha", one_of({"e0e1f9fabfc9d4800c877a703b823ac0578ff8db",
                     "E0E1F9FABFC9D4800C877A703B823AC0578FF8DB", std::string(40, 'f'), "e0e1"}));
  grammar.define("library-source", one_of(function_libraries()));
  grammar.define("library", one_of({"first", "second", "FIRST"}));
  grammar.define("library-pattern", one_of({"f*", "SEC*", "x"}));
  grammar.define("function", one_of({"put", "look", "LOOK", "none"}));
}

}  // namespace

Family script_family(Grammar& grammar) {
  define_script_symbols(grammar);
  std::vector<Rule> rules{
      {"EVAL <pure-script> (0 | #<own-script-key> | ~<integer>) [<short-text>...]", identical, 60},
      {"EVAL (<data-script> | ~<headed-script>) <script-input>", identical, 25},
      {"EVAL_RO (<data-script> | <headed-script>) <script-input>"},
      {"EVALSHA <sha> (0 | ~<integer>)", identical, 4},
      {"EVALSHA_RO <sha> 0", identical, 2},
      {"SCRIPT LOAD (<known-script> | <failing-script> | <headed-script>)", identical, 4},
      {"SCRIPT EXISTS <sha>...", identical, 3},
      {"SCRIPT FLUSH [SYNC | ASYNC]", identical, 1},
      {"SCRIPT KILL", identical, 1},
      // Redis refuses this in a pipeline, so only its arity is compared.
      {"SCRIPT DEBUG NO NO NO", identical, 1, [](const Request& sent) { return sent.size() == 3; }},
      {"SCRIPT HELP", same_type, 1},
      {"FCALL <function> (<script-input> | ~<integer>)"},
      {"FCALL_RO <function> <script-input>", identical, 4},
      {"FUNCTION LOAD [REPLACE] <library-source>", identical, 15},
      {"FUNCTION DELETE <library>", identical, 2},
      {"FUNCTION FLUSH [SYNC | ASYNC]", identical, 1},
      {"FUNCTION LIST {LIBRARYNAME <library-pattern>, WITHCODE}", unordered, 4},
      {"FUNCTION STATS", identical, 2},
      {"FUNCTION KILL", identical, 1},
      {"FUNCTION HELP", same_type, 1},
  };
  return {std::move(rules), {}};
}

}  // namespace mayfly::test
