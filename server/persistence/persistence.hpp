// Everything that is kept on disk, from the start of the server to its end.
#pragma once

#include "server/persistence/append_log.hpp"
#include "server/persistence/migrator.hpp"
#include "server/persistence/saver.hpp"

namespace mayfly {

class Loader;

class Persistence {
 public:
  struct Parts {
    const Settings& settings;
    const Clock& clock;
    Host& host;
    Keyspace& keyspace;
    Effects& effects;
    Clients& clients;
    Admission& admission;
    Scripts& scripts;
    Snapshots& snapshots;
    Dispatcher& dispatcher;
    Identifiers& identifiers;
  };

  explicit Persistence(const Parts& parts);

  // These three throw DataError or DiskError.

  // Claims the files, loads the data and opens the log.
  void start();

  // Loads every file without changing any, and returns a report.
  std::string check();

  // Saves, and loads what it has saved.
  void reload();

  // Throws ConfigError.
  void apply_settings(const Settings& previous);

  // Once a turn, outside any command.
  void maintain();
  std::optional<SteadyTime> next_alarm() const;

  AppendLog log;
  Saver saver;
  Migrator migrator;

 private:
  Loader loader();
  void claim_files();
  std::string describe_storage() const;
  std::string describe_data() const;

  Parts parts_;
  DataPaths paths_{parts_.settings};
  std::string log_home_ = parts_.settings.dir;
};

}  // namespace mayfly
