#include "server/clients/client_description.hpp"

#include <fmt/format.h>

#include "server/access/user.hpp"

namespace mayfly {
namespace {

std::string flags_of(const Client& client) {
  std::string flags;
  if (client.is_monitor) flags += 'O';
  if (client.role == Client::Role::Replica) flags += 'S';
  if (client.role == Client::Role::Primary) flags += 'M';
  if (client.is_subscribed()) flags += 'P';
  if (client.transaction.is_open()) flags += 'x';
  if (client.is_tracking) flags += 't';
  if (client.blocked) flags += 'b';
  if (client.state() == Client::State::Draining) flags += 'c';
  if (client.peer.is_unix) flags += 'U';
  if (client.no_evict) flags += 'e';
  if (client.no_touch) flags += 'T';
  return flags.empty() ? "N" : flags;
}

}  // namespace

std::string describe(const Client& client, SteadyTime now) {
  const size_t unread = client.input.unread().size();
  const OutputBuffer& output = client.reply.buffer();
  const Transaction& transaction = client.transaction;
  const auto [channels, patterns, shard_channels] = client.subscriptions;
  return fmt::format(
      "id={} addr={} laddr={} fd={} name={} age={} idle={} flags={} db={} sub={} psub={} ssub={} "
      "multi={} watch={} qbuf={} qbuf-free={} argv-mem=0 multi-mem={} obl=0 oll=0 omem={} "
      "tot-mem={} events={} cmd={} user={} redir={} resp={} lib-name={} lib-ver={} tot-net-in={} "
      "tot-net-out={} tot-cmds={}",
      client.id, client.peer.address, client.peer.local_address, client.peer.descriptor,
      client.name, seconds_between(client.connected_at, now),
      seconds_between(client.active_at, now), flags_of(client), client.database, channels, patterns,
      shard_channels, transaction.is_open() ? static_cast<int64_t>(transaction.size()) : -1,
      client.watched_keys, unread, client.input.capacity() - unread, transaction.memory_bytes(),
      output.size(), client.memory_bytes(), output.empty() ? "r" : "rw",
      client.last_command != nullptr ? client.last_command->name : "NULL", client.user->name(),
      client.is_tracking ? static_cast<int64_t>(client.invalidations_to) : -1,
      static_cast<int>(client.reply.protocol()), client.library_name, client.library_version,
      client.bytes_in, client.bytes_out, client.commands);
}

}  // namespace mayfly
