// Keyspace notifications: changes, published on the channels that `notify-keyspace-events` selects.
#pragma once

#include <bitset>
#include <string>

#include "server/pubsub/pubsub.hpp"
#include "storage/gate.hpp"

namespace mayfly {

class Notifications final : private ChangeListener {
 public:
  Notifications(Gate& gate, PubSub& pubsub) : gate_(gate), pubsub_(pubsub) {}

  // Takes the letters of the directive.
  void configure(std::string_view letters);

 private:
  // The expiry of members is in the class of their type.
  bool awaits_expiry() const override {
    return (is_on('x') || is_on('h') || is_on('s') || is_on('z')) && has_subscribers();
  }
  void on_change(size_t database, std::string_view key, Event event) override;
  void on_remark(size_t database, std::string_view key, Event event) override;
  void on_expiry(size_t database, std::string_view key) override;
  void on_member_expiry(size_t database, std::string_view key, ValueType type,
                        std::span<const std::string> members) override;

  bool is_on(char letter) const { return letters_[letter]; }
  bool has_subscribers() const { return pubsub_.client_count() > 0; }
  void announce(size_t database, std::string_view key, Event event,
                std::span<const std::string_view> fields = {});
  void announce_fields(size_t database, std::string_view key, Event event,
                       std::span<const std::string_view> fields);
  void publish(std::string_view space, size_t database, std::string_view subject,
               std::string_view message);

  Gate& gate_;
  PubSub& pubsub_;
  std::bitset<128> letters_;
  std::string channel_;
};

}  // namespace mayfly
