// Time, turns and clients. What goes wrong is in faults.cpp.
#include "commands/simulation/simulation.hpp"

#include "commands/simulation/orders.hpp"

namespace mayfly::test::simulation {
namespace {

using std::chrono::milliseconds;

std::string encode(Order order, bool as_script) {
  if (as_script) {
    order.request.insert(order.request.begin(), {"EVAL", "return redis.call(unpack(ARGV))", "0"});
  }
  return encode_request({"SELECT", {order.database}}) + encode_request(order.request);
}

}  // namespace

Simulation::Simulation(uint64_t seed, Tally& tally) : random_(Random(seed).next()), tally_(tally) {
  choose_configuration();
  for (Server& server : servers_) {
    server.host.on_connect = [this](const std::string& port) {
      return std::make_unique<WiredLink>(servers_.at(std::stoi(port) - 1), wire_, links_);
    };
    boot(server);
  }
}

Simulation::~Simulation() {
  sever_links();
}

void Simulation::choose_configuration() {
  const auto choose = [&](std::initializer_list<const char*> lines) {
    configuration_.append(one_of(random_, lines)).push_back('\n');
  };
  choose({"databases 2\nrepl-ping-replica-period 1\nreplica-expire-grace 2"});
  choose({"repl-timeout 3", "repl-timeout 60"});
  choose({"repl-backlog-size 1", "repl-backlog-size 1mb"});
  choose({"appendonly yes\nappendfsync always", "appendonly yes\nappendfsync always",
          "appendonly yes\nappendfsync everysec", "appendonly yes\nappendfsync always",
          "appendonly yes\nappendfsync everysec", "appendonly no"});
  choose({"auto-aof-rewrite-min-size 2kb", "auto-aof-rewrite-percentage 0"});
  choose({"save 1 5", "save \"\""});
  choose({"hz 1", "hz 10", "hz 10", "hz 100"});
  choose({"hash-max-listpack-entries 2\nset-max-listpack-entries 2", ""});
  if (!one_in(4)) choose({"expire-rule ?0a stream X0\nexpire-rule ?1a stream X1"});
  has_alarm_ = one_in(2);
  diary_ = configuration_ + (has_alarm_ ? "" : "(expiry waits for ticks)\n");
}

void Simulation::boot(Server& server) {
  const std::string role = fmt::format("replicaof 127.0.0.1 {}\n", primary_->port);
  server.boot(configuration_ + (&server == replica_ ? role : ""));
}

void Simulation::run(int steps) {
  for (int step = 0; step < steps; ++step) {
    advance(random_pause());
    act();
    take_turns();
  }
  converge();
}

void Simulation::advance(Duration duration) {
  for (Server& server : servers_) server.clock.advance(duration);
}

// It often ends in the last millisecond of something's life, or in the one after.
Duration Simulation::random_pause() {
  const Server& server = any_server();
  const int64_t left = earliest_deadline(server.checks.expected(), server.now()) - server.now();
  if (left < 200 && one_in(3)) return milliseconds(left + random_.below(2));
  return milliseconds(random_.below(one_of(random_, {1, 5, 30, 200})));
}

void Simulation::act() {
  const uint64_t roll = random_.below(100);
  if (roll < 55) {
    write();
  } else if (roll < 88) {
    read(any_server());
  } else if (roll < 99) {
    inject_fault();
  } else {
    converge();
  }
}

void Simulation::take_turns() {
  // NOLINTNEXTLINE(modernize-loop-convert): a delivery may add or remove a link.
  for (size_t i = 0; i < links_.size(); ++i) links_[i]->deliver();
  for (Server* server : {primary_, replica_}) {
    const Machine::Turn turn = server->take_turn(has_alarm_);
    server->checks.review();
    server->checks.check_reclaimed(turn, has_alarm_, wire_.is_stalled || wire_.is_cut);
    collect_replies(*server);
  }
  has_converged_ = check_convergence(*primary_, primary_->checks.expected(), *replica_,
                                     replica_->checks.expected());
  for (Server& server : servers_) {
    if (server.has_lost_power()) crash(server, Crash::PowerCut);
  }
}

void Simulation::write() {
  std::vector<Order> writes(one_in(4) ? 3 : 1);
  std::string bytes;
  for (Order& write : writes) {
    write = random_write(random_);
    bytes += encode(write, one_in(8));
    note(*primary_, render(write.request) + (&write == &writes.back() ? "" : " and"));
  }
  Checks& checks = primary_->checks;
  TestClient& client = primary_->connect();
  client.send(writes.size() > 1 ? "MULTI\r\n" + bytes + "EXEC\r\n" : bytes);
  if (!checks.review(writes)) return primary_->disconnect(client);
  primary_->writers.push_back({&client, checks.state()});
  collect_replies(*primary_);
}

void Simulation::collect_replies(Server& server) {
  std::erase_if(server.writers, [&](const Writer& writer) {
    if (writer.client->receive().empty()) return false;
    server.checks.note_acknowledged(writer.state);
    server.disconnect(*writer.client);
    return true;
  });
}

void Simulation::read(Server& server) {
  const Order read = random_read(random_);
  note(server, render(read.request));
  count(&server == primary_ ? "read of a primary that holds the dead"
                            : "read of a replica that holds the dead",
        earliest_deadline(server.checks.expected()) < server.now());
  server.client().send(encode(read, one_in(8)));
  server.checks.check_read(read, server.client().receive().at(1));
  server.checks.review();
}

void Simulation::command(Server& server, const std::string& text) {
  note(server, text);
  server.expect(text, "+OK");
  server.checks.review();
}

// A link that has gone silent is given up, and a new one is tried once a second.
void Simulation::converge() {
  note(*replica_, "all is mended");
  wire_ = {};
  for (Server& server : servers_) {
    server.reprieve();
    server.host.holds_children = server.host.holds_threads = false;
  }
  for (int turns = 0; turns < 30; ++turns) {
    take_turns();
    if (has_converged_) return;
    advance(100ms);
  }
  throw BrokenPromise("replicas converge", "It has not caught up in three seconds");
}

void Simulation::note(const Server& server, const std::string& what) {
  diary_ += fmt::format("{} {} {}: {}\n", server.now(), &server == primary_ ? "primary" : "replica",
                        server.port, what);
}

void Simulation::count(const std::string& situation, bool has_come_up) {
  tally_[situation] += has_come_up ? 1 : 0;
}

}  // namespace mayfly::test::simulation
