#include "server/net/socket_link.hpp"

#include <asio/connect.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/steady_timer.hpp>

#include "server/net/tls_session.hpp"

namespace mayfly {
namespace {

using Tcp = asio::ip::tcp;

constexpr size_t kReadBytes = size_t{256} * 1024;
constexpr auto kLookUpPollPeriod = std::chrono::milliseconds(2);

// Asio's handlers share it, so it outlives a Link that is dropped while they wait.
class Channel : public std::enable_shared_from_this<Channel> {
 public:
  explicit Channel(asio::io_context& context) : socket_(context.get_executor()), timer_(context) {}

  void dial(Host& host, const std::string& name, const std::string& port, SSL_CTX* tls) {
    if (tls != nullptr) tls_ = std::make_unique<TlsSession>(*tls, TlsSession::Side::Client);
    look_up_ = host.start_thread([found = found_, name, port] {
      asio::io_context own;
      for (const auto& each :
           Tcp::resolver(own).resolve(name, port, Tcp::resolver::numeric_service, found->error)) {
        found->addresses.emplace_back(each.endpoint());
      }
    });
    await_addresses();
  }

  void adopt(int descriptor) {
    socket_.assign({AF_UNIX, 0}, descriptor);
    open();
  }

  void send(std::string_view bytes) {
    output_.append(bytes);
    write();
  }

  std::string_view receive() {
    input_.consume(input_.unread().size());
    if (!std::exchange(is_readable_, false) || end_) return {};
    asio::error_code error;
    const std::string_view bytes(room_.data(), socket_.read_some(asio::buffer(room_), error));
    if (error && error != asio::error::would_block) {
      fail(error == asio::error::eof ? "the other side has closed it" : error.message());
      return {};
    }
    await_input();
    if (!tls_) return bytes;
    tls_->received().append(bytes);
    if (tls_->decrypt(input_) != TlsSession::Status::Open) fail("TLS has ended: " + tls_->error());
    write();
    return input_.unread();
  }

  const std::optional<std::string>& end() const { return end_; }

  void fail(std::string reason) {
    if (!end_) end_ = std::move(reason);
    asio::error_code ignored;
    socket_.close(ignored);
  }

 private:
  struct Found {
    std::vector<Endpoint> addresses;
    asio::error_code error;
  };

  // No other thread may touch the reactor's context, so the helper cannot say when it is done.
  void await_addresses() {
    timer_.expires_after(kLookUpPollPeriod);
    timer_.async_wait([self = shared_from_this()](const asio::error_code& /*error*/) {
      if (!self->end_) self->look_up_->is_done() ? self->connect() : self->await_addresses();
    });
  }

  void connect() {
    if (found_->error) return fail(found_->error.message());
    asio::async_connect(
        socket_, found_->addresses,
        [self = shared_from_this()](asio::error_code error, const Endpoint& /*to*/) {
          if (!error) self->socket_.set_option(Tcp::no_delay(true), error);
          error ? self->fail(error.message()) : self->open();
        });
  }

  void open() {
    asio::error_code ignored;
    socket_.non_blocking(true, ignored);
    may_write_ = true;
    await_input();
    write();
  }

  void await_input() {
    socket_.async_wait(Socket::wait_read,
                       [self = shared_from_this()](const asio::error_code& /*error*/) {
                         self->is_readable_ = true;
                       });
  }

  void write() {
    while (may_write_ && !end_) {
      OutputBuffer& bytes = tls_ ? tls_->encrypt(output_) : output_;
      if (bytes.empty()) return;
      std::string_view piece;
      bytes.peek({&piece, 1});
      asio::error_code error;
      bytes.consume(socket_.write_some(asio::buffer(piece.data(), piece.size()), error));
      if (error && error != asio::error::would_block) return fail(error.message());
      if (!error) continue;
      may_write_ = false;
      socket_.async_wait(Socket::wait_write,
                         [self = shared_from_this()](const asio::error_code& /*error*/) {
                           self->may_write_ = true;
                           self->write();
                         });
    }
  }

  Socket socket_;
  asio::steady_timer timer_;
  std::unique_ptr<Job> look_up_;
  std::shared_ptr<Found> found_ = std::make_shared<Found>();
  std::unique_ptr<TlsSession> tls_;
  std::vector<char> room_ = std::vector<char>(kReadBytes);
  InputBuffer input_;  // What has been decrypted.
  OutputBuffer output_;
  bool is_readable_ = false;
  bool may_write_ = false;
  std::optional<std::string> end_;
};

class SocketLink final : public Link {
 public:
  explicit SocketLink(asio::io_context& context) : channel(std::make_shared<Channel>(context)) {}
  SocketLink(const SocketLink&) = delete;
  SocketLink& operator=(const SocketLink&) = delete;
  ~SocketLink() override { channel->fail({}); }

  void send(std::string_view bytes) override { channel->send(bytes); }
  std::string_view receive() override { return channel->receive(); }
  std::optional<std::string> end() const override { return channel->end(); }

  const std::shared_ptr<Channel> channel;
};

}  // namespace

std::unique_ptr<Link> dial(asio::io_context& context, Host& host, const std::string& name,
                           const std::string& port, SSL_CTX* tls) {
  auto link = std::make_unique<SocketLink>(context);
  link->channel->dial(host, name, port, tls);
  return link;
}

std::unique_ptr<Link> link_to_descriptor(asio::io_context& context, int descriptor) {
  auto link = std::make_unique<SocketLink>(context);
  link->channel->adopt(descriptor);
  return link;
}

}  // namespace mayfly
