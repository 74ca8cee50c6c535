#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "conf/settings.hpp"
#include "conf/statement.hpp"
#include "server/access/user.hpp"

namespace mayfly {

// The users, by name. A change is made in place, so the clients that hold a user see it at once.
// Whatever fails throws ConfigError, and changes nothing.
class Users {
 public:
  using Map = std::map<std::string, std::shared_ptr<User>, std::less<>>;

  Users(const Settings& settings, const CommandTable& table);

  // Replaces all users with those of `user` statements. `requirepass` guards the default user
  // unless they give it passwords of its own.
  void load(std::span<const Statement> statements);

  // The same from `aclfile`, and back. As in Redis, its words are never quoted.
  void load_file();
  void save_file() const;

  // For CONFIG REWRITE. Nothing, if the config file is not where they are kept, or has no need.
  std::optional<std::vector<std::string>> lines_for_config() const;

  // Makes `requirepass` the default user's only password.
  void apply_requirepass() { set_password(*default_user_); }

  // Applies rules to a user, who is made if need be. The error names the rule at fault.
  void set(std::string_view name, Arguments rules);
  bool erase(std::string_view name);

  // One with every right, whom nobody can log in as.
  std::shared_ptr<User> make_superuser() const { return std::make_shared<User>(stock_default()); }

  const Map& all() const { return users_; }
  std::shared_ptr<User> find(std::string_view name) const;
  const std::shared_ptr<User>& default_user() const { return default_user_; }
  bool requires_authentication() const {
    return !default_user_->needs_no_password() || !default_user_->is_enabled();
  }

 private:
  User new_user(std::string_view name) const;
  User stock_default() const;
  void apply(User& user, std::string_view rule) const;
  void set_password(User& user) const;
  void store(User user);

  const Settings& settings_;
  const CommandTable& table_;
  Map users_;
  std::shared_ptr<User> default_user_;
  bool are_configured_ = false;  // By statements or by commands.
};

}  // namespace mayfly
