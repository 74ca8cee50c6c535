#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "server/access/selector.hpp"

namespace mayfly {

// Someone who may log in, and what they may do: whatever any one of their selectors allows.
class User {
 public:
  // A new user can do nothing, and is off. `all_channels` is `acl-pubsub-default`.
  User(std::string name, bool all_channels)
      : name_(std::move(name)), selectors_{Selector(all_channels)} {}

  // A rule of ACL SETUSER, or a whole selector in parentheses. Throws ConfigError with the cause.
  void apply(std::string_view rule, const CommandTable& table, bool all_channels);

  const std::string& name() const { return name_; }
  bool is_enabled() const { return is_enabled_; }
  bool needs_no_password() const { return needs_no_password_; }

  // The time that it takes tells nothing of the passwords.
  bool accepts(std::string_view password) const;

  bool is_unrestricted() const { return is_unrestricted_; }
  std::optional<Denial> check(const Command& command, Arguments arguments) const;
  bool allows_channel(std::string_view channel, bool is_pattern) const;

  // Whether a selector that allows this request may also read keys that the request does not name.
  bool reads_every_key(const Command& command, Arguments arguments) const;

  std::vector<std::string_view> flags() const;
  const std::vector<std::string>& password_hashes() const { return password_hashes_; }

  // The first is the user's own.
  std::span<const Selector> selectors() const { return selectors_; }

  // Rules that would make it again.
  std::string describe() const;

 private:
  void add_password(std::string hash);
  void remove_password(std::string_view hash);

  bool is_unrestricted_ = false;
  bool is_enabled_ = false;
  bool needs_no_password_ = false;
  bool sanitizes_payloads_ = true;
  std::string name_;
  std::vector<std::string> password_hashes_;  // SHA-256, in hexadecimal.
  std::vector<Selector> selectors_;
};

}  // namespace mayfly
