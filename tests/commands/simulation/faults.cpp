#include "commands/simulation/orders.hpp"
#include "commands/simulation/simulation.hpp"

namespace mayfly::test::simulation {

void Simulation::inject_fault() {
  Server& server = any_server();
  const uint64_t roll = random_.below(100);
  if (roll < 12) {
    crash(server, one_of(random_, {Crash::Kill, Crash::PowerCut}));
  } else if (roll < 20) {
    note(server, "the power will fail at a call of the disk");
    server.doom(random_.below(40));
  } else if (roll < 33) {
    step_clock(server);
  } else if (roll < 55) {
    start_job(server);
  } else if (roll < 90) {
    disturb_link();
  } else if (roll < 94) {
    outlast_grace();
  } else {
    fail_over();
  }
}

void Simulation::crash(Server& server, Crash kind) {
  note(server, kind == Crash::Kill ? "is killed" : "loses power");
  const Engine& engine = server.engine();
  count("crash at a call of the disk", server.has_lost_power());
  count("crash in a rewrite", engine.persistence.log.is_rewriting());
  count("crash in a save", engine.persistence.saver.is_saving());
  count("crash in a full sync", replica_->follower()->is_syncing());
  count("crash after a partial resync", engine.stats.partial_syncs > 0);
  count("crash after a refused partial resync", engine.stats.refused_partial_syncs > 0);
  count("crash after a replica has freed keys", engine.replication.expiry.reclaimed() > 0);

  server.writers.clear();
  if (&server == primary_) sever_links();
  advance(std::chrono::milliseconds(random_.below(one_of(random_, {10, 1000, 4000}))));
  server.reprieve();
  if (kind == Crash::PowerCut) server.host.files.cut_power(random_);
  if (one_in(4)) server.doom(random_.below(40));
  try {
    boot(server);
  } catch (const std::runtime_error& error) {
    if (!server.has_lost_power()) throw BrokenPromise("it starts after a crash", error.what());
  }
  count("crash in a start", server.has_lost_power());
  if (server.has_lost_power()) {
    note(server, "loses power as it starts");

    server.reprieve();
    server.host.files.cut_power(random_);
    kind = Crash::PowerCut;
    boot(server);
  }
  server.checks.check_recovery(kind);
  has_converged_ = false;
}

// Half of the time the other clock is set right by it, so that the skew does not only grow.
void Simulation::step_clock(Server& server) {
  const int64_t reach = one_of(random_, {3, 300, 5000});
  const int64_t step = static_cast<int64_t>(random_.below(2 * reach + 1)) - reach;
  const UnixMilliseconds time = server.now() + step;
  const bool steps_both = one_in(2);
  for (Server& each : servers_) {
    if (!steps_both && &each != &server) continue;
    note(each, fmt::format("the clock is set to {}", time));
    each.clock.step_wall(std::chrono::milliseconds(time - each.now()));
  }
}

// A child or a helper that is held stays at work until the next job, or until all is mended.
void Simulation::start_job(Server& server) {
  server.host.holds_children = one_in(3);
  server.host.holds_threads = one_in(5);
  note(server, fmt::format("holds children: {}, threads: {}", server.host.holds_children,
                           server.host.holds_threads));
  if (one_in(4)) server.doom(random_.below(25));
  const bool has_log = server.engine().settings.appendonly;
  const std::string job = one_of(random_, {"SAVE", "BGSAVE", has_log ? "BGREWRITEAOF" : "SAVE"});
  note(server, job);
  if (server.run(job).text == "OK") server.checks.note_saved();
  server.checks.review();
}

// A slow link brings a few bytes a turn, so whatever comes next finds it within a record.
void Simulation::disturb_link() {
  const uint64_t roll = random_.below(10);
  if (roll < 2) {
    note(*replica_, "the connection breaks");
    const PrimaryLink* const link = replica_->follower()->link();
    count("cut within a record", link != nullptr && link->unapplied_bytes() > 0);
    return sever_links();
  }
  wire_ = {.is_stalled = roll == 2, .is_cut = roll == 3};
  if (roll >= 7) wire_.bytes_per_turn = 1 + random_.below(one_of(random_, {40, 400}));
  note(*replica_, fmt::format("the link is stalled: {}, cut: {}, with {} bytes a turn",
                              wire_.is_stalled, wire_.is_cut, wire_.bytes_per_turn));
}

void Simulation::sever_links() {
  for (WiredLink* link : links_) link->sever();
}

// No client comes near either machine meanwhile.
void Simulation::outlast_grace() {
  note(*replica_, "is cut off for long");
  wire_.is_cut = one_in(2);
  wire_.is_stalled = !wire_.is_cut;
  for (int turns = 0; turns < 12; ++turns) {
    take_turns();
    advance(500ms);
  }
}

void Simulation::fail_over() {
  if (one_in(2)) converge();
  count("failover of a replica that is behind", !has_converged_);
  count("failover of a replica that is up to date", has_converged_);
  collect_replies(*primary_);
  primary_->writers.clear();
  replica_->checks.take_over_from(primary_->checks);
  std::swap(primary_, replica_);
  command(*primary_, "REPLICAOF NO ONE");
  command(*replica_, fmt::format("REPLICAOF 127.0.0.1 {}", primary_->port));
}

}  // namespace mayfly::test::simulation
