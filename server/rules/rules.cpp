#include "server/rules/rules.hpp"

namespace mayfly {

Rules::Rules(const Settings& settings, Keyspace& keyspace, Effects& effects, ServerStats& stats)
    : follow_up_(effects),
      settings_(settings),
      gate_(keyspace.gate()),
      lifetimes_({rules_, keyspace, effects, follow_up_, stats}),
      streams_({rules_, keyspace, effects, follow_up_, stats}) {
  apply_settings();
}

void Rules::set_scope(Scope scope) {
  scope_ = scope;
  install();
}

void Rules::apply_settings() {
  rules_ = RuleSet(settings_.expire_rule);
  install();
}

void Rules::install() {
  const bool sets_deadlines = lifetimes_.adopt_rules() && scope_ == Scope::All;
  const bool appends = rules_.stream_count() > 0 && scope_ != Scope::None;
  gate_.set_policies(sets_deadlines ? &lifetimes_ : nullptr, appends ? &streams_ : nullptr);
}

void Rules::follow_up() {
  lifetimes_.settle();
  streams_.settle();
  follow_up_.finish();
}

}  // namespace mayfly
