#include "server/net/conversation.hpp"

#include <asio/connect.hpp>
#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/read_until.hpp>

#include "protocol/request_parser.hpp"

namespace mayfly {
namespace {

using Tcp = asio::ip::tcp;

// It has a context of its own, so no client is served while it waits.
class TcpConversation final : public Conversation {
 public:
  TcpConversation(const std::string& host, const std::string& port,
                  std::chrono::milliseconds patience)
      : patience_(patience) {
    const auto addresses =
        Tcp::resolver(context_).resolve(host, port, Tcp::resolver::numeric_service);
    asio::async_connect(
        socket_, addresses,
        [this](const asio::error_code& error, const auto& /*to*/) { result_ = error; });
    wait();
    socket_.non_blocking(true);
    socket_.set_option(Tcp::no_delay(true));
    // Thousands of migrations a second must not use up the ports by leaving them in TIME_WAIT.
    socket_.set_option(Tcp::socket::linger(true, 0));
  }

  void send(std::string_view bytes) override {
    for (; !bytes.empty(); bytes.remove_prefix(wait())) {
      socket_.async_write_some(asio::buffer(bytes.data(), bytes.size()), Completion{this});
    }
  }

  std::string receive_line() override {
    constexpr std::string_view kEnd = "\r\n";
    asio::async_read_until(socket_, asio::dynamic_buffer(input_, RequestLimits::kMaxLineBytes),
                           std::string(kEnd), Completion{this});
    const size_t size = wait();
    std::string line = input_.substr(0, size - kEnd.size());
    input_.erase(0, size);
    return line;
  }

  bool is_quiet() override {
    char byte = 0;
    asio::error_code error;
    socket_.receive(asio::buffer(&byte, 1), Tcp::socket::message_peek, error);
    return input_.empty() && error == asio::error::would_block;
  }

 private:
  struct Completion {
    TcpConversation* owner;

    void operator()(const asio::error_code& error, size_t count) const {
      owner->result_ = error;
      owner->count_ = count;
    }
  };

  size_t wait() {
    result_ = asio::error::timed_out;
    context_.restart();
    context_.run_for(patience_);
    if (result_) throw std::system_error(result_);
    return count_;
  }

  std::chrono::milliseconds patience_;
  asio::io_context context_{1};
  Tcp::socket socket_{context_};
  std::string input_;
  asio::error_code result_;
  size_t count_ = 0;
};

}  // namespace

std::unique_ptr<Conversation> open_conversation(const std::string& host, const std::string& port,
                                                std::chrono::milliseconds patience) {
  return std::make_unique<TcpConversation>(host, port, patience);
}

}  // namespace mayfly
