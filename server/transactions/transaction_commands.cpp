#include "server/transactions/transaction_commands.hpp"

#include <functional>

namespace mayfly {
namespace {

void multi(Call& call) {
  if (call.client.transaction.is_open()) fail("ERR MULTI calls can not be nested");
  call.client.transaction.begin();
  call.reply.ok();
}

void discard(Watches& watches, Call& call) {
  if (!call.client.transaction.is_open()) fail("ERR DISCARD without MULTI");
  call.client.transaction.end();
  watches.unwatch(call.client);
  call.reply.ok();
}

class Exec {
 public:
  Exec(Dispatcher& dispatcher, Watches& watches) : dispatcher_(&dispatcher), watches_(&watches) {}

  void operator()(Call& call) {
    Transaction& transaction = call.client.transaction;
    if (!transaction.is_open()) fail("ERR EXEC without MULTI");
    const bool has_changed = watches_->has_changed(call.client);
    watches_->unwatch(call.client);
    if (transaction.is_spoiled()) {
      transaction.end();
      fail("EXECABORT Transaction discarded because of previous errors.");
    }
    has_changed ? call.reply.null_array() : run(call);
    transaction.end();
  }

 private:
  static constexpr size_t kRetainedArguments = 1024;

  void run(Call& call) {
    Client& client = call.client;
    const Dispatcher::Atomic atomic(*dispatcher_);
    call.reply.array(client.transaction.size());
    client.transaction.for_each(views_, [&](Command& command, Arguments arguments) {
      if (const auto reason = dispatcher_->denial(client, command, arguments, Origin::Exec)) {
        dispatcher_->reply_error(
            call.reply,
            "NOPERM ACLs rules changed between the moment the transaction was accumulated and the "
            "EXEC call. This command is no longer allowed for the following reason: " +
                *reason);
      } else if (is_demoted_write(client, command, arguments)) {
        dispatcher_->reply_error(call.reply, dispatcher_->parts().admission.read_only_error());
      } else {
        // The array needs an element even from a command that has no reply, as CLIENT REPLY OFF.
        const size_t size_before = call.reply.buffer().size();
        dispatcher_->run_nested(client, command, arguments, call.reply, Origin::Exec);
        if (call.reply.buffer().size() == size_before) call.reply.ok();
      }
    });
    if (views_.size() > kRetainedArguments) views_ = std::vector<std::string_view>();
  }

  // An earlier command of the transaction may have been REPLICAOF.
  bool is_demoted_write(const Client& client, const Command& command, Arguments arguments) const {
    return !dispatcher_->parts().admission.read_only_error().empty() &&
           client.role != Client::Role::Primary &&
           (Demands(client, command, arguments).of_any & kWrite) != 0;
  }

  Dispatcher* dispatcher_;
  Watches* watches_;
  std::vector<std::string_view> views_;
};

void watch(Watches& watches, Call& call) {
  if (call.client.transaction.is_open()) fail("ERR WATCH inside MULTI is not allowed");
  for (const std::string_view name : call.args.subspan(1)) watches.watch(call.client, name);
  call.reply.ok();
}

void unwatch(Watches& watches, Call& call) {
  watches.unwatch(call.client);
  call.reply.ok();
}

}  // namespace

void add_transaction_commands(CommandTable& table, Dispatcher& dispatcher, Watches& watches) {
  constexpr CommandFlags kFraming = kAboutClient | kFast | kAllowBusy;
  const auto on_watches = [&](auto handler) { return std::bind_front(handler, std::ref(watches)); };
  // clang-format off
  table.add(Group::Transactions, {
    {.name = "multi", .arity = 1, .flags = kFraming | kNotQueued, .since = "1.2.0",
     .summary = "Queues the commands that follow, for EXEC.", .handler = multi},
    {.name = "exec", .arity = 1, .flags = kAboutClient | kSkipSlowlog | kNotQueued,
     .since = "1.2.0", .summary = "Runs the queued commands as one, at one instant.",
     .handler = Exec(dispatcher, watches)},
    {.name = "discard", .arity = 1, .flags = kFraming | kNotQueued, .since = "2.0.0",
     .summary = "Drops the queued commands.", .handler = on_watches(discard)},
    {.name = "watch", .arity = -2, .flags = kFraming | kNotQueued, .keys = {key_range(1, -1, kRO)},
     .since = "2.2.0", .syntax = "key...",
     .summary = "Makes the next EXEC do nothing if any of the keys changes or expires first.",
     .handler = on_watches(watch)},
    {.name = "unwatch", .arity = 1, .flags = kFraming, .since = "2.2.0",
     .summary = "Stops watching keys.", .handler = on_watches(unwatch)},
  });
  // clang-format on
}

}  // namespace mayfly
