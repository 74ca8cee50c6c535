// While a library loads, it sees other globals: only what it takes to register functions. So
// loading touches no data, and gives the same result wherever it is replayed.
#include "server/scripting/function_libraries.hpp"

#include "server/scripting/lua/read_only.hpp"
#include "server/scripting/redis_api.hpp"

namespace mayfly {
namespace {

using namespace std::chrono_literals;

constexpr Duration kLoadTimeout = 500ms;

// Redis says this of function names too.
constexpr std::string_view kBadName =
    "ERR Library names can only contain letters, numbers, or underscores(_) and must be at least "
    "one character long";

bool is_valid_name(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, [](char c) {
    return c == '_' || is_digit(c) || to_lower(c) != to_upper(c);
  });
}

// The arguments of redis.register_function(), which leave the callback on top of the stack.
class Registration {
 public:
  explicit Registration(lua_State* lua) : lua_(lua) {
    const int count = lua_gettop(lua);
    require(count == 1 || count == 2, "wrong number of arguments to redis.register_function");
    if (count == 1) {
      read_named_arguments();
      return;
    }
    name = text_at(1, "first argument to redis.register_function must be a string");
    require(lua_isfunction(lua, 2),
            "second argument to redis.register_function must be a function");
  }

  std::optional<std::string> name;
  std::optional<std::string> description;
  ScriptFlags flags = 0;

 private:
  static constexpr int kCallback = 2;

  void require(bool condition, std::string_view message) const {
    if (!condition) lua::raise_error(lua_, fmt::format("ERR {}", message));
  }

  // Reads a copy, since converting a key in place would derail a traversal.
  std::string text_at(int index, std::string_view otherwise) const {
    require(lua_isstring(lua_, index) != 0, otherwise);
    lua_pushvalue(lua_, index);
    std::string text(lua::to_text(lua_, -1));
    lua_pop(lua_, 1);
    return text;
  }

  void read_named_arguments() {
    require(lua_istable(lua_, 1),
            "calling redis.register_function with a single argument is only applicable to Lua "
            "table (representing named arguments).");
    lua_settop(lua_, kCallback);
    for (lua_pushnil(lua_); lua_next(lua_, 1) != 0; lua_pop(lua_, 1)) {
      read_named_argument(lowercase(
          text_at(-2, "named argument key given to redis.register_function is not a string")));
    }
    require(name.has_value(), "redis.register_function must get a function name argument");
    require(!lua_isnil(lua_, kCallback), "redis.register_function must get a callback argument");
  }

  void read_named_argument(std::string_view key) {
    const auto must_be = [&](std::string_view type) {
      return fmt::format("{} argument given to redis.register_function must be a {}", key, type);
    };
    if (key == "function_name") {
      name = text_at(-1, must_be("string"));
    } else if (key == "description") {
      description = text_at(-1, must_be("string"));
    } else if (key == "callback") {
      require(lua_isfunction(lua_, -1), must_be("function"));
      lua_pushvalue(lua_, -1);
      lua_replace(lua_, kCallback);
    } else {
      require(key == "flags", "unknown argument given to redis.register_function");
      read_flags();
    }
  }

  void read_flags() {
    require(
        lua_istable(lua_, -1),
        "flags argument to redis.register_function must be a table representing function flags");
    for (int i = 1; lua_rawgeti(lua_, -1, i), !lua_isnil(lua_, -1); ++i, lua_pop(lua_, 1)) {
      const ScriptFlags flag = script_flag_named(lowercase(lua::to_text(lua_, -1)));
      require(flag != 0, "unknown flag given");
      flags |= flag;
    }
    lua_pop(lua_, 1);
  }

  lua_State* lua_;
};

}  // namespace

FunctionLibraries::FunctionLibraries(Runner& runner, const Clock& clock)
    : runner_(runner), clock_(clock) {
  lua_State* const lua = sandbox_.state();
  push_basic_api(lua);
  lua::add_functions(lua, {{"register_function", register_function}}, this);
  lua::forbid_unknown_names(lua);
  lua::make_read_only(lua);
  lua_newtable(lua);
  for (const char* name : kApiNames) {
    lua_pushvalue(lua, -2);
    lua_setfield(lua, -2, name);
  }
  lua::forbid_unknown_names(lua);
  loading_globals_ = luaL_ref(lua, LUA_REGISTRYINDEX);
  install_api(sandbox_, runner, ScriptKind::Function);
}

int FunctionLibraries::register_function(lua_State* lua) {
  Library* const library = lua::context_of<FunctionLibraries>(lua).loading_;
  if (library == nullptr) {
    lua::raise_error(lua,
                     "ERR redis.register_function can only be called on FUNCTION LOAD command");
  }
  lua::Sandbox::of(lua).supervise(lua);  // What is registered is copied out of the bounded heap.
  const Registration registration(lua);
  const std::string& name = *registration.name;
  if (!is_valid_name(name)) lua::raise_error(lua, kBadName);
  if (library->functions.contains(name)) {
    lua::raise_error(lua, "ERR Function already exists in the library");
  }
  library->functions[name] = {{name, luaL_ref(lua, LUA_REGISTRYINDEX), registration.flags},
                              registration.description};
  return 0;
}

void FunctionLibraries::look_in(lua::Sandbox& sandbox) {
  if (clock_.steady() > loading_deadline_) sandbox.kill("ERR FUNCTION LOAD timeout");
}

std::optional<std::string> FunctionLibraries::evaluate(std::string_view body, Library& library) {
  lua_State* const lua = sandbox_.state();
  if (!sandbox_.compile(lua, body, "@user_function")) {
    return fmt::format("Error compiling function: {}", lua::to_text(lua, -1));
  }
  lua_rawgeti(lua, LUA_REGISTRYINDEX, loading_globals_);
  sandbox_.substitute_globals();
  loading_ = &library;
  loading_deadline_ = clock_.steady() + kLoadTimeout;
  const auto failure = sandbox_.call(0, *this);
  loading_ = nullptr;
  sandbox_.restore_globals();
  if (failure) return fmt::format("Error registering functions: {}", failure->message);
  if (library.functions.empty()) return "No functions registered";
  return std::nullopt;
}

std::optional<std::string> FunctionLibraries::find_conflict(const Library& library,
                                                            const Library* replaced) const {
  for (const auto& [name, function] : library.functions) {
    if (functions_.contains(name) && (replaced == nullptr || !replaced->functions.contains(name))) {
      return fmt::format("Function {} already exists", name);
    }
  }
  return std::nullopt;
}

std::string FunctionLibraries::load(std::string_view source, bool replace) {
  const auto [engine, name, body] = parse_library_header(source);
  if (!is_valid_name(name)) fail("{}", kBadName);
  if (!equals_ignoring_case(engine, "lua")) fail("ERR Engine '{}' not found", engine);
  const auto old = libraries_.find(name);
  const Library* const replaced = old != libraries_.end() ? &old->second : nullptr;
  if (replaced != nullptr && !replace) fail("ERR Library '{}' already exists", name);

  Library library{std::string(source)};
  auto mistake = evaluate(body, library);
  if (!mistake) mistake = find_conflict(library, replaced);
  if (mistake) release(library);
  sandbox_.clean_up();
  if (mistake) fail("ERR {}", *mistake);

  remove(name);
  for (const auto& [key, function] : (libraries_[name] = std::move(library)).functions) {
    functions_.emplace(key, &function);
  }
  return name;
}

void FunctionLibraries::release(const Library& library) {
  for (const auto& [name, function] : library.functions) {
    luaL_unref(sandbox_.state(), LUA_REGISTRYINDEX, function.routine.reference);
  }
}

bool FunctionLibraries::remove(std::string_view name) {
  const auto found = libraries_.find(name);
  if (found == libraries_.end()) return false;
  for (const auto& [key, function] : found->second.functions) functions_.erase(key);
  release(found->second);
  libraries_.erase(found);
  return true;
}

const FunctionLibraries::Function* FunctionLibraries::find(std::string_view name) const {
  const auto found = functions_.find(name);
  return found != functions_.end() ? found->second : nullptr;
}

}  // namespace mayfly
