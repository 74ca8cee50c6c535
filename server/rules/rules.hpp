// The `expire-rule` directives at work. While there are none, the gate has no policy to ask.
#pragma once

#include "conf/settings.hpp"
#include "server/rules/expiry_streams.hpp"
#include "server/rules/lifetimes.hpp"

namespace mayfly {

class Rules {
 public:
  // A replica follows no rule, until it frees keys without its primary and owes their entries.
  enum class Scope { All, Streams, None };

  Rules(const Settings& settings, Keyspace& keyspace, Effects& effects, ServerStats& stats);

  void set_scope(Scope scope);
  void apply_settings();

  // The running command has failed, so it has used nothing.
  void forget_uses() { lifetimes_.forget_uses(); }

  // Does what the rules have noted. It is due after anything that looks keys up or frees them.
  void settle() {
    if (follow_up_.is_due()) [[unlikely]] {
      follow_up();
    }
  }

 private:
  void follow_up();
  void install();

  FollowUp follow_up_;
  const Settings& settings_;
  Gate& gate_;
  Scope scope_ = Scope::All;
  RuleSet rules_;
  Lifetimes lifetimes_;
  ExpiryStreams streams_;
};

}  // namespace mayfly
