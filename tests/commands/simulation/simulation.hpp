// A primary and a replica, with clients and all kinds of faults, every choice drawn from one seed.
//
// A step lets some time pass, does one thing, and gives each machine a turn. So a request may meet
// a key that has died since the last turn, and a fault may fall anywhere in a rewrite or a sync.
#pragma once

#include <array>

#include "commands/replicated.hpp"
#include "commands/simulation/checks.hpp"

namespace mayfly::test::simulation {

// How often each notable situation has come up.
using Tally = std::map<std::string, int>;

class Simulation {
 public:
  Simulation(uint64_t seed, Tally& tally);
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;
  ~Simulation();

  // Throws BrokenPromise.
  void run(int steps);

  // The configuration, and all that has been done.
  const std::string& diary() const { return diary_; }

 private:
  // A client that waits for the replies to its write.
  struct Writer {
    TestClient* client;
    size_t state;
  };

  struct Server : Machine {
    Server(History& history, int port_number) : checks(*this, history), port(port_number) {}

    Checks checks;
    int port;
    std::vector<Writer> writers;
  };

  // simulation.cpp
  void choose_configuration();
  void boot(Server& server);
  void advance(Duration duration);
  Duration random_pause();
  void act();
  void take_turns();
  void write();
  void read(Server& server);
  void command(Server& server, const std::string& text);
  void collect_replies(Server& server);
  void converge();
  void note(const Server& server, const std::string& what);
  void count(const std::string& situation, bool has_come_up = true);

  // faults.cpp
  void inject_fault();
  void crash(Server& server, Crash kind);
  void step_clock(Server& server);
  void start_job(Server& server);
  void disturb_link();
  void sever_links();
  void outlast_grace();
  void fail_over();

  bool one_in(uint64_t count) { return random_.below(count) == 0; }
  Server& any_server() { return servers_[random_.below(servers_.size())]; }

  Random random_;
  Tally& tally_;
  std::string diary_;
  std::string configuration_;
  bool has_alarm_ = true;
  History history_{Dataset()};
  Wire wire_;
  std::vector<WiredLink*> links_;
  std::array<Server, 2> servers_{Server(history_, 1), Server(history_, 2)};
  Server* primary_ = &servers_.front();
  Server* replica_ = &servers_.back();
  bool has_converged_ = false;
};

}  // namespace mayfly::test::simulation
