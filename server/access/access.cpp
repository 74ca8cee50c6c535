#include "server/access/access.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "server/clients/client_description.hpp"

namespace mayfly {

using Subject = Denial::Subject;

bool Access::authenticate(Client& client, std::string_view name, std::string_view password,
                          std::string_view command) {
  std::shared_ptr<User> user = users_.find(name);
  // An unknown name takes as long to refuse as a wrong password.
  if (!(user ? user : users_.default_user())->accepts(password) || !user) {
    record(client, Subject::Login, Origin::Client, command, name);
    return false;
  }
  client.user = std::move(user);
  return client.authenticated = true;
}

bool Access::vouch_for(Client& client, std::string_view name) {
  std::shared_ptr<User> user = users_.find(name);
  if (!user || !user->is_enabled()) {
    record(client, Subject::Certificate, Origin::Client, name, name);
    return false;
  }
  client.user = std::move(user);
  return client.authenticated = true;
}

std::optional<std::string> Access::deny(const Client& client, const Command& command,
                                        Arguments arguments, Origin origin) {
  const User& user = *client.user;
  const std::optional<Denial> denial = user.check(command, arguments);
  if (!denial) return std::nullopt;
  const Subject subject = denial->subject;
  if (origin != Origin::Inquiry) {
    record(client, subject, origin,
           subject == Subject::Command ? command.name : arguments[denial->argument], user.name());
  }
  if (origin == Origin::Exec) {
    if (subject == Subject::Command) return "no permission to execute the command or subcommand";
    return subject == Subject::Key
               ? "no permission to touch the specified keys"
               : "no permission to access one of the channels used as arguments";
  }
  if (subject == Subject::Command) return explain(user, command, arguments, *denial);
  return subject == Subject::Key ? "No permissions to access a key"
                                 : "No permissions to access a channel";
}

std::string Access::explain(const User& user, const Command& command, Arguments arguments,
                            Denial denial) {
  if (denial.subject == Subject::Command) {
    return fmt::format("User {} has no permissions to run the '{}' command", user.name(),
                       command.name);
  }
  return fmt::format("User {} has no permissions to access the '{}' {}", user.name(),
                     arguments[denial.argument],
                     denial.subject == Subject::Key ? "key" : "channel");
}

void Access::record(const Client& client, Subject subject, Origin origin, std::string_view object,
                    std::string_view user) {
  constexpr size_t kMaxNameBytes = 1024;
  constexpr size_t kRecordsSearched = 10;
  ++stats_.access_denials[static_cast<size_t>(subject)];
  const WallTime now = clock_.wall();
  Record fresh{.count = 1,
               .subject = subject,
               .context = origin == Origin::Script       ? "lua"
                          : client.transaction.is_open() ? "multi"
                                                         : "toplevel",
               .object = std::string(object.substr(0, kMaxNameBytes)),
               .user = std::string(user.substr(0, kMaxNameBytes)),
               .client = describe(client, clock_.steady()),
               .first_time = now,
               .last_time = now};

  const auto end = log.begin() + static_cast<ptrdiff_t>(std::min(log.size(), kRecordsSearched));
  const auto alike = std::find_if(log.begin(), end, [&](const Record& old) {
    return old.subject == subject && old.context == fresh.context && old.object == fresh.object &&
           old.user == fresh.user && now - old.last_time <= std::chrono::minutes(1);
  });
  fresh.id = alike != end ? alike->id : next_id_++;
  if (alike != end) {
    fresh.count += alike->count;
    fresh.first_time = alike->first_time;
    log.erase(alike);
  }
  log.push_front(std::move(fresh));
  while (log.size() > static_cast<size_t>(settings_.acllog_max_len)) log.pop_back();
}

}  // namespace mayfly
