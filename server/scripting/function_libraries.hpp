#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "protocol/ascii.hpp"
#include "server/scripting/runner.hpp"

namespace mayfly {

// The libraries of FUNCTION LOAD, in a sandbox of their own.
class FunctionLibraries final : private lua::Supervisor {
 public:
  struct LessIgnoringCase {
    using is_transparent = void;
    bool operator()(std::string_view a, std::string_view b) const {
      return std::ranges::lexicographical_compare(a, b, {}, to_lower, to_lower);
    }
  };

  struct Function {
    Routine routine;
    std::optional<std::string> description;
  };

  struct Library {
    std::string source;
    std::map<std::string, Function, LessIgnoringCase> functions;
  };

  using Libraries = std::map<std::string, Library, std::less<>>;

  FunctionLibraries(Runner& runner, const Clock& clock);

  // Runs the library's code, which registers its functions, and returns its name. If that fails,
  // so does the command, and nothing has changed.
  std::string load(std::string_view source, bool replace);

  // False if there is no such library.
  bool remove(std::string_view name);

  // In any letter case. Null if unknown.
  const Function* find(std::string_view name) const;

  void run(Call& call, const Function& function, Arguments keys, Arguments arguments) {
    runner_.run(call, ScriptKind::Function, sandbox_, function.routine, {keys, arguments});
  }

  const Libraries& all() const { return libraries_; }
  size_t function_count() const { return functions_.size(); }
  size_t heap_bytes() const { return sandbox_.heap_bytes(); }

 private:
  static int register_function(lua_State* lua);
  void look_in(lua::Sandbox& sandbox) override;

  // These return what is wrong.
  std::optional<std::string> evaluate(std::string_view body, Library& library);
  std::optional<std::string> find_conflict(const Library& library, const Library* replaced) const;

  void release(const Library& library);

  Runner& runner_;
  const Clock& clock_;
  lua::Sandbox sandbox_;
  int loading_globals_ = LUA_NOREF;
  Library* loading_ = nullptr;
  SteadyTime loading_deadline_;
  Libraries libraries_;
  std::map<std::string_view, const Function*, LessIgnoringCase> functions_;
};

}  // namespace mayfly
