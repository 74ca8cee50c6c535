// Links over sockets, as Host describes them.
#pragma once

#include "server/host.hpp"
#include "server/net/socket.hpp"
#include "server/net/tls_context.hpp"

namespace mayfly {

// `tls` is null for a plain link. The name is looked up on one of the host's helper threads.
std::unique_ptr<Link> dial(asio::io_context& context, Host& host, const std::string& name,
                           const std::string& port, SSL_CTX* tls);

// Takes over one end of a socket pair.
std::unique_ptr<Link> link_to_descriptor(asio::io_context& context, int descriptor);

}  // namespace mayfly
