#pragma once

#include "server/admin/info_text.hpp"
#include "server/persistence/persistence.hpp"

namespace mayfly {

// The Persistence section of INFO.
void describe_persistence(const Persistence& persistence, const Snapshots& snapshots,
                          const Settings& settings, const Clock& clock, InfoText& info);

}  // namespace mayfly
