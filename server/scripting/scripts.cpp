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

void Scripts::load_library(std::string_view source, bool replace) {
  libraries_->load(source, replace);
}

void Scripts::flush_scripts() {
  cache_ = std::make_unique<ScriptCache>(*runner_, evictions_);
}

void Scripts::flush_libraries() {
  libraries_ = std::make_unique<FunctionLibraries>(*runner_, clock_);
}

}  // namespace mayfly
