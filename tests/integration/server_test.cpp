#include "integration/server_test.hpp"

#include <algorithm>
#include <csignal>
#include <stdexcept>

namespace mayfly::test {
namespace {

RespValue convert(const redisReply& reply) {
  using Type = RespValue::Type;
  switch (reply.type) {
    case REDIS_REPLY_STATUS: return {Type::Status, {reply.str, reply.len}};
    case REDIS_REPLY_ERROR: return {Type::Error, {reply.str, reply.len}};
    case REDIS_REPLY_STRING: return {Type::Bulk, {reply.str, reply.len}};
    case REDIS_REPLY_INTEGER: return {Type::Integer, std::to_string(reply.integer)};
    case REDIS_REPLY_NIL: return {Type::NullBulk};
    default:
      RespValue array{Type::Array};
      for (std::size_t i = 0; i < reply.elements; ++i) {
        array.elements.push_back(convert(*reply.element[i]));
      }
      return array;
  }
}

}  // namespace

void ServerTest::TearDown() {
  stop();
}

void ServerTest::start(std::vector<std::string> arguments) {
  // hiredis writes to its socket without MSG_NOSIGNAL.
  std::signal(SIGPIPE, SIG_IGN);
  stop();
  server_.emplace(mayfly_binary(), std::move(arguments));
}

void ServerTest::stop() {
  if (!server_) return;
  connection_.reset();
  server_->signal(SIGTERM);
  EXPECT_EQ(server_->wait(), 0) << server_->log();
  server_.reset();
}

RespValue ServerTest::call(const Request& request) {
  if (!connection_) {
    connection_.reset(redisConnect("127.0.0.1", server_->port()));
    redisSetTimeout(connection_.get(), {.tv_sec = kPatience.count()});
  }
  std::vector<const char*> arguments;
  std::vector<std::size_t> sizes;
  for (const std::string& argument : request) {
    arguments.push_back(argument.data());
    sizes.push_back(argument.size());
  }
  const std::unique_ptr<void, decltype(&freeReplyObject)> reply(
      redisCommandArgv(connection_.get(), static_cast<int>(request.size()), arguments.data(),
                       sizes.data()),
      &freeReplyObject);
  if (!reply) throw std::runtime_error(render(request) + ": " + connection_->errstr);
  return convert(*static_cast<const redisReply*>(reply.get()));
}

std::int64_t ServerTest::statistic(std::string_view info_name) {
  return std::stoll(info_field(call({"INFO"}), info_name));
}

bool ServerTest::connections_reach(std::int64_t count) {
  return eventually([&] { return statistic("connected_clients") == count; });
}

std::size_t ServerTest::growth_since(std::size_t before) const {
  return std::max(server_->resident_bytes(), before) - before;
}

std::string repeat(std::string_view bytes, std::size_t times) {
  std::string all;
  all.reserve(bytes.size() * times);
  for (std::size_t i = 0; i < times; ++i) all += bytes;
  return all;
}

}  // namespace mayfly::test
