// Reading the clock costs about a quarter of a pipelined GET, so brief commands are timed by
// sampling, and run on the time that was read before their batch. Every other command is timed,
// which also moves the keyspace's time on. None is brief whose request, value or reply is large.
#include "server/dispatch/dispatcher.hpp"

#include <utility>

#include "server/dispatch/unknown_command.hpp"

namespace mayfly {
namespace {

using namespace std::chrono_literals;

// A request or reply past this size is not brief, whatever the command.
constexpr size_t kBriefBytes = 8 * 1024;

// One in this many brief calls is timed, after as many to begin with. A prime does not fall in step
// with pipelines.
constexpr uint64_t kSamplingPeriod = 127;

// A slow log this sensitive could catch a brief command, so all are timed.
constexpr uint64_t kBriefMicroseconds = 100;

// How far the keyspace's time may trail within a batch.
constexpr Duration kWallClockSlack = 20us;

constexpr size_t kMaxErrorCodes = 128;

}  // namespace

SteadyTime Dispatcher::read_clock() {
  parts_.keyspace.gate().set_time(parts_.clock.wall());
  reading_is_fresh_ = true;
  return wall_read_at_ = last_reading_ = parts_.clock.steady();
}

inline void Dispatcher::run_handler(Client& client, Command& command, Arguments arguments) {
  Keyspace& keyspace = parts_.keyspace;
  const size_t database = client.database;
  const uint64_t changes_before = keyspace.gate().change_count();
  keyspace.gate().set_touching(!client.no_touch);
  Call call(command, arguments, client, client.reply, keyspace, keyspace.database(database),
            parts_.settings, parts_.effects, parts_.blocked);
  try {
    command.handler(call);
  } catch (const CommandError& error) {
    ++command.stats.failed_calls;
    reply_error(client, error.what());
  }
  if (parts_.effects.is_enabled() && !call.has_own_effects() &&
      keyspace.gate().change_count() != changes_before) {
    parts_.effects.record(database, arguments);
  }
}

void Dispatcher::retry_blocked() {
  parts_.blocked.serve_ready_keys([&](Client& client, Arguments arguments) {
    run_handler(client, *parts_.commands.resolve(arguments), arguments);
  });
  read_clock();
}

inline void Dispatcher::execute(Client& client, Command& command, Arguments arguments) {
  run_handler(client, command, arguments);
  ++command.stats.calls;
  ++client.commands;
  ++parts_.stats.commands_processed;
}

void Dispatcher::dispatch(Client& client, Command* command, Arguments arguments, size_t size) {
  client.last_command = command;
  if (command == nullptr || !command->accepts(arguments.size()) ||
      (parts_.clients.needs_authentication(client) && !command->has(kNoAuth))) [[unlikely]] {
    return refuse(client, command, arguments);
  }

  const auto slow_microseconds = parts_.settings.slowlog_log_slower_than.count();
  const uint64_t calls = command->stats.calls;
  Gate& gate = parts_.keyspace.gate();
  const bool is_timed = !command->has(kBrief) || size > kBriefBytes || calls < kSamplingPeriod ||
                        static_cast<uint64_t>(slow_microseconds) < kBriefMicroseconds;
  const bool is_sampled = !is_timed && calls % kSamplingPeriod == 0;
  if (is_sampled || (is_timed && !reading_is_fresh_)) last_reading_ = parts_.clock.steady();

  const size_t replied_before = client.reply.buffer().size();
  const uint64_t boxes_before = gate.boxes_met();
  execute(client, *command, arguments);
  reading_is_fresh_ = false;

  // One that turns out not to be brief is charged for the brief ones before it, which add little.
  if (is_timed || gate.boxes_met() != boxes_before ||
      client.reply.buffer().size() - replied_before > kBriefBytes) {
    account(client, *command, arguments, 1);
  } else if (is_sampled) {
    account(client, *command, arguments, kSamplingPeriod);
  }
}

// Charges the time since the last reading to a command that stands for `weight` calls.
void Dispatcher::account(const Client& client, Command& command, Arguments arguments,
                         uint64_t weight) {
  const SteadyTime now = parts_.clock.steady();
  const Duration duration = now - std::exchange(last_reading_, now);
  reading_is_fresh_ = true;

  // A brief command that took long was an exception, or was interrupted.
  if (duration > std::chrono::microseconds(kBriefMicroseconds)) weight = 1;
  const auto nanoseconds = static_cast<uint64_t>(std::chrono::nanoseconds(duration).count());
  command.stats.nanoseconds += weight * nanoseconds;
  if (parts_.settings.latency_tracking) {
    command.stats.latency_nanoseconds.record(nanoseconds, weight);
  }
  if (parts_.slowlog.is_slow(duration) && !command.has(kSkipSlowlog)) {
    parts_.slowlog.add(command, arguments, client, parts_.keyspace.gate().now(), duration);
  }
  if (now - wall_read_at_ > kWallClockSlack) read_clock();
}

[[gnu::cold]] void Dispatcher::refuse(Client& client, Command* command, Arguments arguments) {
  if (command == nullptr) return reply_error(client, describe_unknown(parts_.commands, arguments));
  ++command->stats.rejected_calls;
  reply_error(client, command->accepts(arguments.size()) ? "NOAUTH Authentication required."
                                                         : arity_message(command->name));
}

void Dispatcher::reply_error(Client& client, std::string_view message) {
  client.reply.error(message);
  ++parts_.stats.error_replies;
  auto& counts = parts_.stats.errors_by_code;
  const std::string_view code = message.substr(0, message.find(' '));
  if (const auto known = counts.find(code); known != counts.end()) {
    ++known->second;
  } else if (counts.size() < kMaxErrorCodes) {
    counts.emplace(code, 1);
  }
}

}  // namespace mayfly
