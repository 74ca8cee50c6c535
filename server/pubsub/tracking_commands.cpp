#include <functional>

#include "server/commands/arguments.hpp"
#include "server/dispatch/call.hpp"
#include "server/pubsub/families.hpp"

namespace mayfly {
namespace {

using Mode = Tracking::Mode;

struct TrackingRequest {
  TrackingRequest(Options options, Clients& clients) {
    while (!options.done()) {
      if (options.take("REDIRECT", 1)) {
        if (target != 0) fail("ERR A client can only redirect to a single other client");
        target = to_integer(options.next());
        if (clients.find(target) == nullptr) {
          fail("ERR The client ID you want redirect to does not exist");
        }
      } else if (options.take("PREFIX", 1)) {
        prefixes.push_back(options.next());
      } else if (options.take("BCAST")) {
        broadcasts = true;
      } else if (options.take("OPTIN")) {
        opts_in = true;
      } else if (options.take("OPTOUT")) {
        opts_out = true;
      } else if (options.take("NOLOOP")) {
        skips_own_changes = true;
      } else {
        fail_syntax();
      }
    }
  }

  // `current` is null unless the client is tracking already.
  Mode mode(const Tracking::Tracker* current) const {
    if (!broadcasts && !prefixes.empty())
      fail("ERR PREFIX option requires BCAST mode to be enabled");
    if (current != nullptr && (current->mode == Mode::Broadcast) != broadcasts)
      fail_switch("BCAST mode on/off");
    if (broadcasts && (opts_in || opts_out))
      fail("ERR OPTIN and OPTOUT are not compatible with BCAST");
    if (opts_in && opts_out) fail("ERR You can't specify both OPTIN mode and OPTOUT mode");
    if (current != nullptr && ((opts_in && current->mode == Mode::OptOut) ||
                               (opts_out && current->mode == Mode::OptIn))) {
      fail_switch("OPTIN/OPTOUT mode");
    }
    if (broadcasts) return Mode::Broadcast;
    return opts_in ? Mode::OptIn : opts_out ? Mode::OptOut : Mode::Default;
  }

  [[noreturn]] static void fail_switch(std::string_view what) {
    fail(
        "ERR You can't switch {} before disabling tracking for this client, and then re-enabling "
        "it with a different mode.",
        what);
  }

  uint64_t target = 0;
  std::vector<std::string_view> prefixes;
  bool broadcasts = false;
  bool opts_in = false;
  bool opts_out = false;
  bool skips_own_changes = false;
};

// Among prefixes that do not overlap each other, only a neighbour in order can overlap this one.
std::optional<std::string_view> overlapping(const std::set<std::string, std::less<>>& prefixes,
                                            std::string_view prefix) {
  const auto next = prefixes.lower_bound(prefix);
  if (next != prefixes.end() && next->starts_with(prefix)) return *next;
  if (next != prefixes.begin() && prefix.starts_with(*std::prev(next))) return *std::prev(next);
  return std::nullopt;
}

void set_tracking(Tracking& tracking, Clients& clients, Call& call) {
  constexpr std::string_view kRule = "Prefixes for a single client must not overlap.";
  const TrackingRequest request(Options(call.args, 3), clients);
  Client& client = call.client;
  if (!to_choice(call.args[2], "ON", "OFF")) {
    tracking.stop(client);
    return call.reply.ok();
  }
  const Tracking::Tracker* current = client.is_tracking ? &tracking.tracker_of(client) : nullptr;
  Tracking::Tracker tracker{request.mode(current), request.skips_own_changes};
  for (const std::string_view prefix : request.prefixes) {
    if (const auto other = current ? overlapping(current->prefixes, prefix) : std::nullopt) {
      fail("ERR Prefix '{}' overlaps with an existing prefix '{}'. {}", prefix, *other, kRule);
    }
    if (const auto other = overlapping(tracker.prefixes, prefix)) {
      fail("ERR Prefix '{}' overlaps with another provided prefix '{}'. {}", *other, prefix, kRule);
    }
    tracker.prefixes.emplace(prefix);
  }
  if (request.broadcasts && request.prefixes.empty()) tracker.prefixes.emplace();
  client.invalidations_to = request.target;
  tracking.start(client, std::move(tracker));
  call.reply.ok();
}

void caching(Tracking& tracking, Call& call) {
  if (!call.client.is_tracking) {
    fail(
        "ERR CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or "
        "OPTOUT mode enabled");
  }
  const bool caches = to_choice(call.args[2], "YES", "NO");
  Tracking::Tracker& tracker = tracking.tracker_of(call.client);
  if (tracker.mode != (caches ? Mode::OptIn : Mode::OptOut)) {
    fail("ERR CLIENT CACHING {} is only valid when tracking is enabled in {} mode.",
         caches ? "YES" : "NO", caches ? "OPTIN" : "OPTOUT");
  }
  tracker.makes_exception = true;
  call.reply.ok();
}

void getredir(Call& call) {
  call.reply.integer(call.client.is_tracking ? static_cast<int64_t>(call.client.invalidations_to)
                                             : -1);
}

void trackinginfo(Tracking& tracking, Call& call) {
  const bool is_on = call.client.is_tracking;
  const Tracking::Tracker tracker = is_on ? tracking.tracker_of(call.client) : Tracking::Tracker();
  std::vector<std::string_view> flags{is_on ? "on" : "off"};
  if (tracker.mode == Mode::Broadcast) flags.emplace_back("bcast");
  if (tracker.mode == Mode::OptIn) flags.emplace_back("optin");
  if (tracker.mode == Mode::OptOut) flags.emplace_back("optout");
  if (tracker.makes_exception)
    flags.emplace_back(tracker.mode == Mode::OptIn ? "caching-yes" : "caching-no");
  if (tracker.skips_own_changes) flags.emplace_back("noloop");
  if (tracker.has_lost_target) flags.emplace_back("broken_redirect");

  call.reply.map(3);
  call.reply.bulk("flags");
  call.reply.set(flags.size());
  for (const std::string_view flag : flags) call.reply.bulk(flag);
  call.reply.bulk("redirect");
  getredir(call);
  call.reply.bulk("prefixes");
  call.reply.bulk_array(tracker.prefixes);
}

}  // namespace

void add_tracking_commands(CommandTable& table, Tracking& tracking, Clients& clients) {
  // clang-format off
  table.add(Group::Connection, {
    {.name = "client|tracking", .arity = -3, .flags = kAboutClient, .since = "6.0.0",
     .syntax = "<ON | OFF> [REDIRECT client-id:integer] [PREFIX prefix]... [BCAST] [OPTIN] [OPTOUT]"
               " [NOLOOP]",
     .summary = "Asks to be told when keys change or expire, for a client-side cache.",
     .handler = std::bind_front(set_tracking, std::ref(tracking), std::ref(clients))},
    {.name = "client|caching", .arity = 3, .flags = kAboutClient, .since = "6.0.0",
     .syntax = "<YES | NO>", .summary = "Says whether the next command's keys are tracked.",
     .handler = std::bind_front(caching, std::ref(tracking))},
    {.name = "client|getredir", .arity = 2, .flags = kAboutClient, .since = "6.0.0",
     .summary = "Names the connection that gets this one's invalidations.", .handler = getredir},
    {.name = "client|trackinginfo", .arity = 2, .flags = kAboutClient, .since = "6.2.0",
     .summary = "Describes this connection's tracking.",
     .handler = std::bind_front(trackinginfo, std::ref(tracking))},
  });
  // clang-format on
}

}  // namespace mayfly
