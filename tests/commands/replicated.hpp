// Several engines, each on a clock of its own, joined by links that the test stalls and cuts.
#pragma once

#include "commands/test_engine.hpp"
#include "server/engine.hpp"
#include "support/drain.hpp"
#include "support/resp_client.hpp"

namespace mayfly::test {

// The state of all links from one server.
struct Wire {
  bool is_stalled = false;
  bool is_cut = false;
  size_t bytes_per_turn = SIZE_MAX;  // Towards that server.
  std::function<void(std::string&)> tamper = [](std::string& /*arriving*/) {};
};

// What it sends is served in the next turn, so that no engine runs within another.
class WiredLink final : public Link {
 public:
  WiredLink(TestEngine& far_end, const Wire& wire, std::vector<WiredLink*>& all)
      : far_end_(far_end), client_(&far_end.connect()), wire_(wire), all_(all) {
    all_.push_back(this);
  }
  ~WiredLink() override {
    std::erase(all_, this);
    sever();
  }

  void deliver() {
    if (carries() && !unsent_.empty()) client_->send(std::exchange(unsent_, ""));
  }

  // Loses all that is on its way. The far end may then be restarted.
  void sever() {
    if (client_ != nullptr) far_end_.disconnect(*std::exchange(client_, nullptr));
  }

  void send(std::string_view bytes) override { unsent_ += bytes; }
  std::string_view receive() override {
    if (!carries()) return {};
    on_its_way_ += drain(client_->state().reply.buffer());
    received_ = on_its_way_.substr(0, wire_.bytes_per_turn);
    on_its_way_.erase(0, received_.size());
    wire_.tamper(received_);
    return received_;
  }
  std::optional<std::string> end() const override {
    return wire_.is_cut || !(wire_.is_stalled || is_open()) ? std::optional("closed")
                                                            : std::nullopt;
  }

 private:
  bool is_open() const { return client_ != nullptr && client_->is_open(); }
  bool carries() const { return is_open() && !wire_.is_stalled && !wire_.is_cut; }

  TestEngine& far_end_;
  TestClient* client_;
  const Wire& wire_;
  std::vector<WiredLink*>& all_;
  std::string unsent_;
  std::string on_its_way_;
  std::string received_;
};

struct Node : TestEngine {
  std::string info(std::string_view name) { return info_field(run("INFO"), name); }
  int64_t held() { return run("DBSIZE").integer(); }

  Wire wire;
};

// Their ports are 1, 2 and 3. The second follows the first.
class Replicated : public testing::Test {
 protected:
  Replicated() {
    for (size_t index = 0; index < nodes_.size(); ++index) {
      Node& node = nodes_[index];
      node.restart(fmt::format("port {}", index + 1));
      node.host.on_connect = [this, &node](const std::string& port) {
        return std::make_unique<WiredLink>(nodes_.at(std::stoi(port) - 1), node.wire, links_);
      };
    }
    replica.run("REPLICAOF 127.0.0.1 1");
    pass(200ms);
  }

  ~Replicated() override {
    for (Node& node : nodes_) node.engine().replication.close_links();
  }

  void pass(Duration duration) {
    const Duration step = std::max<Duration>(10ms, duration / 500);
    for (; duration > 0ms; duration -= step) {
      // NOLINTNEXTLINE(modernize-loop-convert): a delivery may add or remove a link.
      for (size_t i = 0; i < links_.size(); ++i) links_[i]->deliver();
      for (Node& node : nodes_) {
        node.advance(step);
        node.tick();
      }
    }
  }

 private:
  std::vector<WiredLink*> links_;
  std::array<Node, 3> nodes_;

 public:
  Node& primary = nodes_[0];
  Node& replica = nodes_[1];
  Node& third = nodes_[2];
};

}  // namespace mayfly::test
