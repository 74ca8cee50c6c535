#pragma once

#include <list>
#include <string>
#include <string_view>
#include <unordered_map>

#include "server/scripting/runner.hpp"

namespace mayfly {

// The scripts of EVAL and SCRIPT LOAD, compiled, in a sandbox of their own.
class ScriptCache {
 public:
  // Of the scripts that only EVAL has brought, so many of the most recently run stay.
  static constexpr size_t kMaxUnpinned = 500;

  struct Script {
    Routine routine;
    std::string source;
    bool is_pinned = false;
  };

  using List = std::list<Script>;
  using Handle = List::iterator;

  ScriptCache(Runner& runner, uint64_t& evictions);

  // Compiles the script unless it is known. Fails the command if it does not compile.
  Handle add(std::string_view source, bool pin);

  // In either letter case.
  std::optional<Handle> find(std::string_view sha) const;

  void run(Call& call, Handle script, Arguments keys, Arguments arguments);

  size_t size() const { return by_sha_.size(); }
  size_t source_bytes() const { return source_bytes_; }
  size_t heap_bytes() const { return sandbox_.heap_bytes(); }

 private:
  // KEYS or ARGV.
  struct GlobalList {
    const char* name;
    int reference = LUA_NOREF;
  };

  Handle compile(std::string_view source);
  void evict_oldest();
  void assign(GlobalList& list, Arguments words);

  Runner& runner_;
  uint64_t& evictions_;
  lua::Sandbox sandbox_;
  GlobalList keys_{"KEYS"};
  GlobalList arguments_{"ARGV"};
  List pinned_;
  List unpinned_;  // The least recently run comes first.
  std::unordered_map<std::string_view, Handle> by_sha_;
  std::unordered_map<std::string_view, Handle> by_source_;  // Spares EVAL the SHA-1.
  size_t source_bytes_ = 0;
};

}  // namespace mayfly
