// The libraries that scripts can call take any arguments, and what they encode decodes again.
//
// A line of an input is a function's name and its arguments. All lines run in one script, so that
// an option applies to the calls after it, and their results go back through the reply's encoder.
#include "fuzz/engines.hpp"
#include "fuzz/request_lines.hpp"

namespace mayfly::test {
namespace {

// Its KEYS are the lengths of the calls in ARGV. An argument is a number if it reads as one, the
// JSON after a "=", the MessagePack after a "^", and otherwise a string.
constexpr const char* kDriver = R"lua(
local json = cjson.new()
json.encode_invalid_numbers(true)

local function value_of(word)
  local decode = ({['='] = json.decode, ['^'] = cmsgpack.unpack})[word:sub(1, 1)]
  if not decode then return tonumber(word) or word end
  return (select(2, pcall(decode, word:sub(2))))
end

-- Whether `a` and `b` are the same, down to the depth at which cmsgpack gives up.
local function same(a, b, depth)
  if depth > 15 then return true end
  if type(a) ~= 'table' or type(b) ~= 'table' then
    return a == b or (a ~= a and b ~= b) or (a == cjson.null and b == nil)
  end
  for key, value in pairs(a) do
    local is_plain = type(key) ~= 'table' and type(key) ~= 'userdata'
    if is_plain and not same(value, b[key], depth + 1) then return false end
  end
  return true
end

-- Each gets the first result and the arguments of a call that succeeded, and must not fail.
local properties = {
  ['cjson.decode'] = function(value)
    local text = json.encode(value)
    if text:find('nan') or text:find('inf') or text:find('e%+308') then return end
    local rounded = json.decode(text)
    assert(same(rounded, json.decode(json.encode(rounded)), 0))
    assert(same(value, cmsgpack.unpack(cmsgpack.pack(value)), 0))
  end,
  ['cjson.encode'] = function(text, value)
    if type(value) == 'string' then assert(json.decode(text) == value) end
  end,
  ['cmsgpack.unpack'] = function(value)
    local decodes, copy = pcall(cmsgpack.unpack, cmsgpack.pack(value))
    assert(decodes and same(value, copy, 0) or not decodes and copy:find('index is nil'))
  end,
  ['struct.pack'] = function(record, format)
    local is_fixed, size = pcall(struct.size, format)
    if not is_fixed then return end
    local values = {struct.unpack(format, record)}
    assert(size == #record and table.remove(values) == size + 1)
    assert(#struct.pack(format, unpack(values)) == size)
  end,
  ['bit.rol'] = function(bits, value, count) assert(bit.ror(bits, count) == bit.tobit(value)) end,
  ['bit.tohex'] = function(digits, value)
    if #digits == 8 then assert(bit.tobit(tonumber(digits, 16)) == bit.tobit(value)) end
  end,
}

local function call(name, ...)
  local library, member = name:match('^(%w+)%.(.*)')
  local results = {pcall(library and _G[library][member] or _G[name], ...)}
  if results[1] and properties[name] then properties[name](results[2], ...) end

  -- An array may be as sparse as these allow, and its text as long.
  local _, ratio, safe = cjson.encode_sparse_array()
  if ratio == 0 or ratio > 100 or safe > 1000 then cjson.encode_sparse_array(nil, 100, 1000) end
  return results
end

local results, first = {}, 1
for _, length in ipairs(KEYS) do
  local arguments = {}
  for i = 1, length - 1 do arguments[i] = value_of(ARGV[first + i]) end
  results[#results + 1] = call(ARGV[first], unpack(arguments, 1, length - 1))
  first = first + length
end
return results
)lua";

// string.rep builds as much as it is asked to.
constexpr const char* kListFunctions = R"lua(
local names = {'loadstring', 'math.random', 'math.randomseed', 'redis.error_reply', 'redis.log',
               'redis.setresp', 'redis.sha1hex', 'redis.status_reply', 'unpack'}
for _, library in ipairs{'bit', 'cjson', 'cmsgpack', 'string', 'struct'} do
  for name, value in pairs(_G[library]) do
    if type(value) == 'function' and name ~= 'rep' then names[#names + 1] = library .. '.' .. name end
  end
end
table.sort(names)
return names
)lua";

struct ScriptHost {
  static ScriptHost& instance() {
    static ScriptHost host;
    return host;
  }

  TestEngine engine;
  std::string driver = engine.run_request({"SCRIPT", "LOAD", kDriver}).text;
  std::vector<RespValue> functions = engine.run_request({"EVAL", kListFunctions, "0"}).elements;
};

// A pattern may backtrack for as long as its quantifiers and the subject allow, as in Redis.
bool could_backtrack_for_long(const Request& call) {
  constexpr size_t kMaxSubjectBytes = 64;
  const auto is_quantifier = [](char byte) { return std::string_view("*+-?").contains(byte); };
  return call[0].starts_with("string.") && call.size() > 2 &&
         (call[1].size() > kMaxSubjectBytes || std::ranges::count_if(call[2], is_quantifier) > 3);
}

void check_scripts(std::string_view input) {
  ScriptHost& host = ScriptHost::instance();
  Request lengths;
  Request words;
  for (const Request& call : parse_lines(input)) {
    if (!std::ranges::contains(host.functions, call[0], &RespValue::text)) continue;
    if (could_backtrack_for_long(call)) continue;
    lengths.push_back(std::to_string(call.size()));
    words.append_range(call);
  }
  Request request{"EVALSHA", host.driver, std::to_string(lengths.size())};
  request.append_range(lengths);
  request.append_range(words);
  const RespValue reply = host.engine.run_request(request);
  require(!reply.is_error() || reply.text == "ERR reached lua stack limit", "{}", reply.text);
}

std::string random_json(Dice& dice, int depth = 0) {
  constexpr std::string_view kScalars[] = {"null",  "true",      "false",
                                           "NaN",   "-Infinity", "1.5",
                                           "-2e-9", "\"a/\"",    R"("\ud83d\ude00\n\u0000")"};
  constexpr std::string_view kNames[] = {"a",          "ok",    "err", "double",
                                         "big_number", "map",   "set", "verbatim_string",
                                         "format",     "string"};
  if (depth > 3 || dice.one_in(2)) {
    return dice.one_in(3) ? random_integer(dice) : std::string(pick(dice, kScalars));
  }
  const bool is_object = dice.one_in(2);
  std::string items;
  for (size_t left = dice.below(4); left > 0; --left) {
    if (is_object) items += fmt::format("\"{}\":", pick(dice, kNames));
    items += random_json(dice, depth + 1) + (left > 1 ? "," : "");
  }
  return is_object ? '{' + items + '}' : '[' + items + ']';
}

std::string random_message_pack(Dice& dice) {
  const Request pack{"EVAL", "return cmsgpack.pack(cjson.decode(ARGV[1]))", "0", random_json(dice)};
  return ScriptHost::instance().engine.run_request(pack).text;
}

// The kind of text that a function's first argument should be.
std::string random_subject(Dice& dice, std::string_view function) {
  if (function == "cjson.decode") return random_json(dice);
  if (function.starts_with("cmsgpack.unpack")) return random_message_pack(dice);
  if (function.starts_with("struct.")) return text_of("<>!bBhHlLTiIfdxcs 0248", 1, 6)(dice);
  if (function.starts_with("string.")) return text_of("ab%.d[]^()*-?$1fsq", 0, 10)(dice);
  if (function.starts_with("bit.") || dice.one_in(3)) return random_double(dice);
  return dice.one_in(2) ? '=' + random_json(dice) : '^' + random_message_pack(dice);
}

// The codecs have the most code behind them, so they get half of the draws.
Request invent_call(Dice& dice) {
  constexpr const char* kCodecs[] = {"cjson.decode",    "cjson.encode", "cmsgpack.pack",
                                     "cmsgpack.unpack", "struct.pack",  "struct.unpack"};
  const std::string function =
      dice.one_in(2) ? pick(dice, kCodecs) : pick(dice, ScriptHost::instance().functions).text;
  Request call{function, random_subject(dice, function)};
  if (function == "struct.unpack") call.push_back(random_bytes(dice, 40));
  for (size_t left = function.starts_with("cjson.") ? 0 : dice.below(5); left > 0; --left) {
    call.push_back(dice.one_in(2) ? random_double(dice) : random_subject(dice, function));
  }
  return call;
}

std::string invent_calls(Dice& dice) {
  return format_lines(std::array{invent_call(dice)});
}

std::string mutate_calls(std::string input, Dice& dice) {
  input = mutate_lines(input, dice, invent_call);
  return dice.one_in(4) ? mutate_lines(input, dice, invent_call) : input;
}

}  // namespace

const Target kScriptsTarget{"scripts", 2048, check_scripts, invent_calls, mutate_calls};

}  // namespace mayfly::test
