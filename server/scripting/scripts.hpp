// Lua scripts and functions, as the rest of the server sees them.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mayfly {

class Clock;
class CommandTable;
class Dispatcher;
class FunctionLibraries;
class Runner;
class ScriptCache;
struct Settings;

class Scripts {
 public:
  struct Usage {
    size_t script_count = 0;
    size_t script_source_bytes = 0;
    size_t script_heap_bytes = 0;  // Lua's heaps do not go through operator new.
    uint64_t evicted_scripts = 0;
    size_t library_count = 0;
    size_t function_count = 0;
    size_t library_source_bytes = 0;
    size_t function_heap_bytes = 0;
  };

  Scripts(Dispatcher& dispatcher, const Settings& settings, const Clock& clock);
  ~Scripts();

  Usage usage() const;
  void reset_statistics() { evictions_ = 0; }

  // A library's source is all there is to save of it. The views last until the libraries change.
  std::vector<std::string_view> library_sources() const;

  // Loads all of these libraries, or throws CommandError and changes nothing.
  enum class Restoring { Append, Replace, Flush };
  void restore_libraries(std::span<const std::string> sources, Restoring policy);

  // Each starts over with a new Lua state. No script may be running.
  void flush_scripts();
  void flush_libraries();

  // For the commands of this folder.
  Runner& runner() { return *runner_; }
  ScriptCache& cache() { return *cache_; }
  FunctionLibraries& libraries() { return *libraries_; }

 private:
  const Clock& clock_;
  uint64_t evictions_ = 0;
  std::unique_ptr<Runner> runner_;
  std::unique_ptr<ScriptCache> cache_;
  std::unique_ptr<FunctionLibraries> libraries_;
};

void add_scripting_commands(CommandTable& table, Scripts& scripts);

}  // namespace mayfly
