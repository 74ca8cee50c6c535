// RapidJSON parses, its events build Lua values, and its errors are put into lua-cjson's words.
#include <rapidjson/reader.h>

#include <charconv>
#include <cstdlib>

#include "protocol/ascii.hpp"
#include "server/scripting/lua/libraries.hpp"

namespace mayfly::lua {
namespace {

// Pushes the value that is parsed. An open object has its latest key above it on the stack, and an
// open array the index of its next item.
class Builder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Builder> {
 public:
  Builder(lua_State* lua, const JsonOptions& options) : lua_(lua), options_(options) {}

  int depth() const { return depth_; }

  // NOLINTBEGIN(readability-identifier-naming): RapidJSON chooses these names.
  bool Null() { return lua_pushlightuserdata(lua_, nullptr), store(); }
  bool Bool(bool value) { return lua_pushboolean(lua_, value ? 1 : 0), store(); }
  bool String(const char* text, size_t size, bool /*copy*/) {
    return push(lua_, {text, size}), store();
  }
  bool Key(const char* text, size_t size, bool /*copy*/) { return push(lua_, {text, size}), true; }

  bool RawNumber(const char* text, size_t size, bool /*copy*/) {
    double number = 0;
    if (std::from_chars(text, text + size, number).ec != std::errc{}) {
      number = std::strtod(std::string(text, size).c_str(), nullptr);
    }
    return lua_pushnumber(lua_, number), store();
  }

  bool StartObject() { return open_table(); }
  bool EndObject(size_t /*count*/) { return --depth_, store(); }

  bool StartArray() {
    if (!open_table()) return false;
    if (options_.mark_arrays != 0) {
      lua_pushboolean(lua_, 1);
      wrap_in_table(lua_, kJsonArrayMark);
      lua_setmetatable(lua_, -2);
    }
    return lua_pushinteger(lua_, 1), true;
  }
  bool EndArray(size_t /*count*/) { return lua_pop(lua_, 1), --depth_, store(); }
  // NOLINTEND(readability-identifier-naming)

 private:
  bool open_table() {
    if (++depth_ > options_.decode_max_depth || lua_checkstack(lua_, 5) == 0) return false;
    return lua_newtable(lua_), true;
  }

  // Moves the value on top into the open table.
  bool store() {
    if (depth_ == 0) return true;
    const lua_Integer index = lua_type(lua_, -2) == LUA_TNUMBER ? lua_tointeger(lua_, -2) : 0;
    lua_rawset(lua_, -3);
    if (index > 0) lua_pushinteger(lua_, index + 1);
    return true;
  }

  lua_State* lua_;
  const JsonOptions& options_;
  int depth_ = 0;
};

std::string_view expectation_of(rapidjson::ParseErrorCode code) {
  switch (code) {
    case rapidjson::kParseErrorDocumentRootNotSingular: return "the end";
    case rapidjson::kParseErrorObjectMissName: return "object key string";
    case rapidjson::kParseErrorObjectMissColon: return "colon";
    case rapidjson::kParseErrorObjectMissCommaOrCurlyBracket: return "comma or object end";
    case rapidjson::kParseErrorArrayMissCommaOrSquareBracket: return "comma or array end";
    default: return "value";
  }
}

std::string_view finding_of(rapidjson::ParseErrorCode code, std::string_view rest) {
  switch (code) {
    case rapidjson::kParseErrorStringMissQuotationMark: return "unexpected end of string";
    case rapidjson::kParseErrorStringEscapeInvalid: return "invalid escape code";
    case rapidjson::kParseErrorStringUnicodeEscapeInvalidHex:
    case rapidjson::kParseErrorStringUnicodeSurrogateInvalid: return "invalid unicode escape code";
    case rapidjson::kParseErrorNumberTooBig:
    case rapidjson::kParseErrorNumberMissFraction:
    case rapidjson::kParseErrorNumberMissExponent: return "invalid number";
    default: break;
  }
  if (rest.empty()) return "T_END";
  if (is_digit(rest.front()) || rest.front() == '-') return "T_NUMBER";
  if (rest.starts_with("true") || rest.starts_with("false")) return "T_BOOLEAN";
  if (rest.starts_with("null")) return "T_NULL";
  switch (rest.front()) {
    case '{': return "T_OBJ_BEGIN";
    case '}': return "T_OBJ_END";
    case '[': return "T_ARR_BEGIN";
    case ']': return "T_ARR_END";
    case '"': return "T_STRING";
    case ':': return "T_COLON";
    case ',': return "T_COMMA";
    default: return "invalid token";
  }
}

}  // namespace

int decode_json(lua_State* lua) {
  luaL_argcheck(lua, lua_gettop(lua) == 1, 1, "expected 1 argument");
  const std::string_view json = check_text(lua, 1);
  if (json.size() >= 2 && (json[0] == '\0' || json[1] == '\0')) {
    raise(lua, "JSON parser does not support UTF-16 or UTF-32");
  }
  constexpr unsigned kStrict = rapidjson::kParseNumbersAsStringsFlag;
  constexpr unsigned kLenient = kStrict | rapidjson::kParseNanAndInfFlag;
  const auto& options = context_of<JsonOptions>(lua);
  Builder builder(lua, options);
  rapidjson::StringStream stream(json.data());  // Lua ends every string with a zero.
  rapidjson::Reader reader;
  const rapidjson::ParseResult result = options.decode_invalid_numbers != 0
                                            ? reader.Parse<kLenient>(stream, builder)
                                            : reader.Parse<kStrict>(stream, builder);
  if (!result.IsError()) return 1;

  const size_t offset = std::min(result.Offset(), json.size());
  if (result.Code() == rapidjson::kParseErrorTermination) {
    raise(lua, "Found too many nested data structures ({}) at character {}", builder.depth(),
          offset);
  }
  raise(lua, "Expected {} but found {} at character {}", expectation_of(result.Code()),
        finding_of(result.Code(), json.substr(offset)), offset + 1);
}

}  // namespace mayfly::lua
