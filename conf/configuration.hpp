#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "conf/config_error.hpp"
#include "conf/settings.hpp"
#include "conf/statement.hpp"

namespace mayfly {

struct Directive;

struct NamedValue {
  std::string name;
  std::string value;
};

// The value of every directive: loaded at start, then read and changed by CONFIG. Whatever fails
// throws ConfigError. For set() and rewrite(), its text is Redis's reply without the "ERR ".
class Configuration {
 public:
  // Acts on settings(), which already holds the new values. It may throw ConfigError with the
  // cause.
  using Apply = std::function<void(const Settings& previous)>;

  struct SetOptions {
    bool local_client = false;  // on loopback or the Unix socket, for `enable-protected-configs`
    Apply apply;
  };

  // The defaults, with the working directory as `dir`.
  Configuration();

  // Stays at one address for the life of this object.
  const Settings& settings() const { return settings_; }

  // The absolute path given to load_file(), or empty.
  const std::string& file_path() const { return file_path_; }

  // Each load goes on top of the earlier ones. A refused value is an error only if it is still in
  // force at the end of the call, so `overrides` can take back what the file says.
  void load_file(const std::string& path, std::span<const Statement> overrides = {});
  void load_text(std::string_view text, std::string_view source = "config");
  void load(std::span<const Statement> statements);

  // After the last load, gives the directives that nobody has set the values that follow from the
  // others: `save ""` asks for a pure cache, and so turns `appendonly` off.
  void settle();

  // The statements of a directive of which each one counts, such as `user`.
  std::vector<Statement> orders(std::string_view name) const;

  // Lines for the log, about everything loaded so far.
  std::vector<std::string> warnings() const;

  // CONFIG GET: the directives that match any of the names or glob patterns.
  std::vector<NamedValue> get(std::span<const std::string_view> patterns) const;

  // CONFIG SET, of name, value, name, value... It changes all or nothing. If `options.apply`
  // throws, the old values come back, and it is called again with the rejected ones as `previous`.
  void set(std::span<const std::string_view> names_and_values, const SetOptions& options);

  // CONFIG REWRITE: atomically brings the file at file_path() up to date. Its `user`
  // statements make way for `users`, which are in their syntax, if those are given.
  void rewrite(const std::optional<std::vector<std::string>>& users = {}) const;

 private:
  struct Assignment {
    std::string value;  // canonical
    Provenance origin;
    std::string warning;
  };

  std::string value_of(const Directive& directive) const;
  const Assignment* assignment_of(const Directive& directive) const;
  // Errors give only the cause; the caller says where.
  void assign(const Directive& directive, std::span<const std::string_view> words,
              const Provenance& origin);
  void require_support(const Directive& directive) const;

  // `open_files` is the chain of files that include one another, down to the one being read.
  void run(std::span<const Statement> statements, std::vector<std::string>& open_files);
  void run_statement(const Directive& directive, const Statement& statement);
  void run_include(const Statement& statement, std::vector<std::string>& open_files);

  Settings settings_;
  std::map<const Directive*, Assignment> assignments_;
  std::vector<Statement> orders_;
  std::vector<std::string> include_warnings_;
  size_t included_files_ = 0;
  std::string file_path_;
  std::string start_directory_;
};

// Whether the value of the directive `name` is a secret, to be kept out of logs.
bool is_sensitive_directive(std::string_view name);

}  // namespace mayfly
