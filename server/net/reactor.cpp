// One turn of the loop: read the ready connections and run their requests; do a slice of background
// work; write the log; send each client's replies in one call; start the next reads.
#include "server/net/reactor.hpp"

#include <csignal>
#include <unordered_map>

#include <asio/signal_set.hpp>
#include <asio/steady_timer.hpp>
#include <spdlog/spdlog.h>

#include "server/net/connection.hpp"
#include "server/net/listeners.hpp"
#include "server/net/socket_link.hpp"

namespace mayfly {

class Reactor::Loop {
 public:
  Loop(Engine& engine, const Settings& settings, const Clock& clock)
      : engine_(engine),
        cron_(engine.cron),
        settings_(settings),
        parts_{clock, engine.clients, engine, engine.stats, agenda_},
        listeners_(context_, settings, [this](Socket socket, const Peer& peer) {
          auto connection = std::make_unique<Connection>(
              parts_, std::move(socket), peer, peer.is_tls ? tls_.for_clients.get() : nullptr);
          connections_[connection.get()].swap(connection);
        }) {}
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;
  ~Loop() { engine_.replication.close_links(); }  // They must go before the context does.

  void listen() {
    listeners_.open_tcp();
    listeners_.open_unix();
    if (listeners_.empty())
      throw ConfigError("nowhere to listen: set 'port', 'tls-port' or 'unixsocket'");
    await_signal();
  }

  void run() {
    schedule_tick(parts_.clock.steady());
    while (!stopping_) {
      if (agenda_.empty() && !cron_.has_work()) context_.run_one();
      context_.poll();
      resume_all();
      if (cron_.has_work()) cron_.run_slice();
      engine_.maintain();
      flush();
    }
  }

  // Asio lets poll() nest. The running client's connection sits this turn out, and background work
  // waits.
  bool serve_others() {
    context_.poll();
    resume_all();
    engine_.shutdown.poll();
    flush();
    return !stopping_;
  }

  void stop() { stopping_ = true; }

  std::unique_ptr<Link> connect(Host& host, const std::string& name, const std::string& port) {
    return dial(context_, host, name, port, tls_.for_primary.get());
  }
  std::unique_ptr<Link> link_to(int descriptor) { return link_to_descriptor(context_, descriptor); }

  void apply_settings(const Settings& previous) {
    if (settings_.tls_revision != previous.tls_revision || settings_.port != previous.port)
      tls_ = TlsContexts(settings_);
    if (settings_.port != previous.port || settings_.tls_port != previous.tls_port ||
        settings_.bind != previous.bind) {
      listeners_.open_tcp();
    }
    if (settings_.hz != previous.hz) schedule_tick(parts_.clock.steady());
  }

 private:
  static constexpr size_t kAnticipatedClients = 64;

  void await_signal() {
    signals_.async_wait([this](const asio::error_code& /*error*/, int signal) {
      spdlog::warn("Received {}, shutting down", signal == SIGINT ? "SIGINT" : "SIGTERM");
      engine_.shutdown.on_signal(signal == SIGINT ? settings_.shutdown_on_sigint
                                                  : settings_.shutdown_on_sigterm);
      await_signal();
    });
  }

  void resume_all() {
    for (size_t i = 0; i < agenda_.size(); ++i) {  // A command may put more on the agenda.
      if (i % kAnticipatedClients == 0) anticipate(i);
      agenda_[i]->resume();
    }
  }

  void flush() {
    engine_.commit();
    if (const auto time = engine_.next_alarm()) set_alarm(*time);
    current_.swap(agenda_);
    for (Connection* connection : current_) connection->send();
    for (Connection* connection : current_) {
      connection->listen();
      if (connection->is_finished()) connections_.erase(connection);
    }
    current_.clear();
  }

  void anticipate(size_t first) {
    std::array<const Client*, kAnticipatedClients> clients;
    size_t count = 0;
    for (size_t i = first; i < std::min(first + clients.size(), agenda_.size()); ++i) {
      if (const Client* client = agenda_[i]->awaiting_service()) clients[count++] = client;
    }
    if (count > 1) parts_.engine.pipeline().anticipate({clients.data(), count});
  }

  // An alarm that proves needless is cheaper left than moved.
  void set_alarm(SteadyTime time) {
    if (time >= alarm_time_) return;
    alarm_.expires_at(alarm_time_ = time);
    alarm_.async_wait([this](const asio::error_code& error) {
      if (error) return;
      alarm_time_ = SteadyTime::max();
      cron_.ring_alarm();
    });
  }

  // Ticks keep their rhythm, but those that a stall has missed are not made up for.
  void schedule_tick(SteadyTime previous) {
    timer_.expires_at(std::max(previous + cron_.tick_period(), parts_.clock.steady()));
    timer_.async_wait([this](const asio::error_code& error) {
      if (error) return;
      cron_.server_cron();
      listeners_.retry();
      schedule_tick(timer_.expiry());
    });
  }

  Engine& engine_;
  Cron& cron_;
  const Settings& settings_;
  TlsContexts tls_{settings_};                              // Sessions keep an old one alive.
  asio::io_context context_{ASIO_CONCURRENCY_HINT_UNSAFE};  // No other thread ever touches it.
  asio::steady_timer timer_{context_};
  asio::steady_timer alarm_{context_};
  SteadyTime alarm_time_ = SteadyTime::max();
  asio::signal_set signals_{context_, SIGTERM, SIGINT};
  std::vector<Connection*> agenda_;  // To be attended to at the end of this turn.
  std::vector<Connection*> current_;
  Connection::Parts parts_;
  std::unordered_map<Connection*, std::unique_ptr<Connection>> connections_;
  Listeners listeners_;
  bool stopping_ = false;
};

Reactor::Reactor(Engine& engine, const Settings& settings, const Clock& clock)
    : loop_(std::make_unique<Loop>(engine, settings, clock)) {}

Reactor::~Reactor() = default;

void Reactor::listen() {
  loop_->listen();
}

void Reactor::run() {
  loop_->run();
}

bool Reactor::serve_others() {
  return loop_->serve_others();
}

void Reactor::stop() {
  loop_->stop();
}

std::unique_ptr<Link> Reactor::connect(Host& host, const std::string& name,
                                       const std::string& port) {
  return loop_->connect(host, name, port);
}

std::unique_ptr<Link> Reactor::link_to(int descriptor) {
  return loop_->link_to(descriptor);
}

void Reactor::apply_settings(const Settings& previous) {
  loop_->apply_settings(previous);
}

}  // namespace mayfly
