#include "server/access/user.hpp"

#include <openssl/crypto.h>
#include <openssl/sha.h>

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "conf/config_error.hpp"
#include "conf/syntax.hpp"

namespace mayfly {
namespace {

std::string hash_of(std::string_view password) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest;
  SHA256(reinterpret_cast<const unsigned char*>(password.data()), password.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::string checked_hash(std::string_view text) {
  if (text.size() != 2 * SHA256_DIGEST_LENGTH ||
      text.find_first_not_of("0123456789abcdef") != std::string_view::npos) {
    throw ConfigError(
        "The password hash must be exactly 64 characters and contain only lowercase hexadecimal "
        "characters");
  }
  return std::string(text);
}

}  // namespace

void User::apply(std::string_view rule, const CommandTable& table, bool all_channels) {
  if (rule.empty()) return;
  const std::string word = lowercase(rule);
  const std::string_view operand = rule.substr(1);
  if (word == "on" || word == "off") {
    is_enabled_ = word == "on";
  } else if (word == "nopass" || word == "resetpass") {
    needs_no_password_ = word == "nopass";
    password_hashes_.clear();
  } else if (word == "sanitize-payload" || word == "skip-sanitize-payload") {
    sanitizes_payloads_ = word == "sanitize-payload";
  } else if (word == "clearselectors") {
    selectors_.erase(selectors_.begin() + 1, selectors_.end());
  } else if (word == "reset") {
    *this = User(name_, all_channels);
  } else if (rule.front() == '>' || rule.front() == '#') {
    add_password(rule.front() == '>' ? hash_of(operand) : checked_hash(operand));
  } else if (rule.front() == '<' || rule.front() == '!') {
    remove_password(rule.front() == '<' ? hash_of(operand) : checked_hash(operand));
  } else if (rule.front() == '(' && rule.back() == ')') {
    Selector& selector = selectors_.emplace_back(all_channels);
    for (const std::string_view inner : split_at_spaces(operand.substr(0, operand.size() - 1))) {
      selector.apply(inner, table);
    }
  } else if (word != "alldbs") {  // Valkey writes this, for what is always so here.
    selectors_.front().apply(rule, table);
  }
  is_unrestricted_ = selectors_.front().allows_everything();
}

void User::add_password(std::string hash) {
  needs_no_password_ = false;
  if (!std::ranges::contains(password_hashes_, hash)) password_hashes_.push_back(std::move(hash));
}

void User::remove_password(std::string_view hash) {
  if (std::erase(password_hashes_, hash) == 0) {
    throw ConfigError("The password you are trying to remove from the user does not exist");
  }
}

bool User::accepts(std::string_view password) const {
  const std::string offered = hash_of(password);
  bool matches = needs_no_password_;
  for (const std::string& hash : password_hashes_) {
    matches |= CRYPTO_memcmp(hash.data(), offered.data(), offered.size()) == 0;
  }
  return matches && is_enabled_;
}

std::optional<Denial> User::check(const Command& command, Arguments arguments) const {
  std::optional<Denial> nearest;
  for (const Selector& selector : selectors_) {
    const std::optional<Denial> denial = selector.check(command, arguments);
    if (!denial) return std::nullopt;
    nearest = std::max(nearest, denial);
  }
  return nearest;
}

bool User::allows_channel(std::string_view channel, bool is_pattern) const {
  return std::ranges::any_of(selectors_, [&](const Selector& selector) {
    return selector.allows_channel(channel, is_pattern);
  });
}

bool User::reads_every_key(const Command& command, Arguments arguments) const {
  return std::ranges::any_of(selectors_, [&](const Selector& selector) {
    return selector.reads_every_key() && !selector.check(command, arguments);
  });
}

std::vector<std::string_view> User::flags() const {
  std::vector<std::string_view> names{is_enabled_ ? "on" : "off"};
  if (needs_no_password_) names.emplace_back("nopass");
  names.emplace_back(sanitizes_payloads_ ? "sanitize-payload" : "skip-sanitize-payload");
  return names;
}

std::string User::describe() const {
  std::string text = join(flags());
  for (const std::string& hash : password_hashes_) text += " #" + hash;
  text += ' ' + selectors_.front().describe();
  for (const Selector& selector : selectors().subspan(1)) text += " (" + selector.describe() + ')';
  return text;
}

}  // namespace mayfly
