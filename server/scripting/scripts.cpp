#include "server/scripting/scripts.hpp"

#include "server/scripting/function_libraries.hpp"
#include "server/scripting/script_cache.hpp"

namespace mayfly {

Scripts::Scripts(Dispatcher& dispatcher, const Settings& settings, const Clock& clock)
    : clock_(clock), runner_(std::make_unique<Runner>(dispatcher, settings, clock)) {
  flush_scripts();
  flush_libraries();
}

Scripts::~Scripts() = default;

Scripts::Usage Scripts::usage() const {
  Usage usage{.script_count = cache_->size(),
              .script_source_bytes = cache_->source_bytes(),
              .script_heap_bytes = cache_->heap_bytes(),
              .evicted_scripts = evictions_,
              .library_count = libraries_->all().size(),
              .function_count = libraries_->function_count(),
              .function_heap_bytes = libraries_->heap_bytes()};
  for (const std::string_view source : library_sources())
    usage.library_source_bytes += source.size();
  return usage;
}

std::vector<std::string_view> Scripts::library_sources() const {
  std::vector<std::string_view> sources;
  for (const auto& [name, library] : libraries_->all()) sources.emplace_back(library.source);
  return sources;
}

// They are gathered in a new Lua state, which then takes the place of the old.
void Scripts::restore_libraries(std::span<const std::string> sources, Restoring policy) {
  auto gathered = std::make_unique<FunctionLibraries>(*runner_, clock_);
  for (const std::string& source : sources) gathered->load(source, false);
  for (const auto& [name, library] : libraries_->all()) {
    const bool is_taken = gathered->all().contains(name);
    if (is_taken && policy == Restoring::Append) fail("ERR Library {} already exists", name);
    if (!is_taken && policy != Restoring::Flush) gathered->load(library.source, false);
  }
  libraries_ = std::move(gathered);
}

void Scripts::flush_scripts() {
  cache_ = std::make_unique<ScriptCache>(*runner_, evictions_);
}

void Scripts::flush_libraries() {
  libraries_ = std::make_unique<FunctionLibraries>(*runner_, clock_);
}

}  // namespace mayfly
