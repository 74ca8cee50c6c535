#pragma once

#include <deque>
#include <optional>
#include <string>

#include "server/access/users.hpp"
#include "server/clients/client.hpp"
#include "server/diagnostics/stats.hpp"
#include "server/dispatch/origin.hpp"

namespace mayfly {

// Holds clients to their users' rights, and keeps ACL LOG.
class Access {
 public:
  // Refusals that are alike and less than a minute apart make one record.
  struct Record {
    uint64_t id;
    uint64_t count;
    Denial::Subject subject;
    std::string_view context;
    std::string object;
    std::string user;
    std::string client;
    WallTime first_time;
    WallTime last_time;
  };

  Access(const Settings& settings, const Clock& clock, Users& users, ServerStats& stats)
      : settings_(settings), clock_(clock), users_(users), stats_(stats) {}

  Users& users() const { return users_; }

  // `command` is for the log.
  bool authenticate(Client& client, std::string_view name, std::string_view password,
                    std::string_view command);

  // Logs a client in without a password, if there is such a user who is on.
  bool vouch_for(Client& client, std::string_view name);

  // The reason, if the client may not run the request. It is logged, but for an inquiry.
  std::optional<std::string> deny(const Client& client, const Command& command, Arguments arguments,
                                  Origin origin);

  // The reason, with the key or channel at fault.
  static std::string explain(const User& user, const Command& command, Arguments arguments,
                             Denial denial);

  // Newest first.
  std::deque<Record> log;

 private:
  void record(const Client& client, Denial::Subject subject, Origin origin, std::string_view object,
              std::string_view user);

  const Settings& settings_;
  const Clock& clock_;
  Users& users_;
  ServerStats& stats_;
  uint64_t next_id_ = 0;
};

}  // namespace mayfly
