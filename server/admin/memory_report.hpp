#pragma once

#include "server/clients/clients.hpp"
#include "server/host.hpp"
#include "server/memory/memory_keeper.hpp"

namespace mayfly {

// Where the memory is at one moment, in bytes. INFO and MEMORY both report from it.
struct MemoryReport {
  MemoryReport(const MemoryKeeper& memory, Keyspace& keyspace, const Clients& all_clients,
               const Host& host)
      : used(memory.used_bytes()),
        peak(memory.peak_bytes()),
        startup(memory.startup_bytes()),
        resident(host.usage().resident_bytes),
        slabs_used(keyspace.arena().slabs.used_bytes()),
        slabs_resident(keyspace.arena().slabs.resident_bytes()),
        clients(all_clients.memory_bytes()) {
    for (const Database& database : keyspace.databases()) {
      keys += database.table().size();
      if (database.table().size() > 0) tables += database.table().structure_bytes();
    }
  }

  size_t overhead() const { return std::min(used, startup + clients + tables); }
  size_t dataset() const { return used - overhead(); }
  size_t since_startup() const { return used - std::min(used, startup); }
  int64_t fragmentation_bytes() const { return static_cast<int64_t>(resident - used); }

  double fragmentation_ratio() const { return ratio(resident, used); }
  double peak_percent() const { return 100 * ratio(used, peak); }
  double dataset_percent() const { return 100 * ratio(dataset(), since_startup()); }

  static double ratio(size_t part, size_t whole) {
    return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
  }

  size_t used;
  size_t peak;
  size_t startup;
  size_t resident;
  size_t slabs_used;
  size_t slabs_resident;
  size_t clients;
  size_t tables = 0;
  size_t keys = 0;  // A count.
};

}  // namespace mayfly
