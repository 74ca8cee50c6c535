#pragma once

#include <asio/basic_socket_acceptor.hpp>
#include <asio/basic_stream_socket.hpp>
#include <asio/generic/stream_protocol.hpp>
#include <asio/io_context.hpp>

namespace mayfly {

// One socket type serves TCP and Unix sockets. Naming the executor spares each operation the cost
// of a polymorphic one.
using Endpoint = asio::generic::stream_protocol::endpoint;
using Executor = asio::io_context::executor_type;
using Socket = asio::basic_stream_socket<asio::generic::stream_protocol, Executor>;
using Acceptor = asio::basic_socket_acceptor<asio::generic::stream_protocol, Executor>;

}  // namespace mayfly
