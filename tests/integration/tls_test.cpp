#include "support/tls.hpp"

#include <openssl/ssl.h>

#include <csignal>

#include <fmt/format.h>

#include "integration/server_test.hpp"

namespace mayfly::test {
namespace {

class Tls : public ServerTest {
 protected:
  void start_with(std::vector<std::string> arguments) {
    arguments.insert(arguments.end(),
                     {"--tls-port", std::to_string(port_.port()), "--tls-cert-file", server_pem_,
                      "--tls-key-file", server_pem_, "--tls-ca-cert-file", alice_pem_});
    start(arguments);
  }

  // Sends the requests and QUIT. Returns all that comes back before a proper close, or "failed".
  std::string converse(const std::string& identity, const std::string& requests,
                       int newest_version = TLS1_3_VERSION) {
    const Owned<SSL_CTX, SSL_CTX_free> context(SSL_CTX_new(TLS_client_method()));
    SSL_CTX_set_max_proto_version(context.get(), newest_version);
    SSL_CTX_load_verify_file(context.get(), trusted_.c_str());
    SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
    if (!identity.empty()) {
      SSL_CTX_use_certificate_chain_file(context.get(), identity.c_str());
      SSL_CTX_use_PrivateKey_file(context.get(), identity.c_str(), SSL_FILETYPE_PEM);
    }
    const RespClient socket = RespClient::tcp(port_.port());
    const Owned<SSL, SSL_free> session(SSL_new(context.get()));
    SSL_set_fd(session.get(), socket.descriptor());

    const std::string bytes = requests + "QUIT\r\n";
    std::size_t count = 0;
    std::signal(SIGPIPE, SIG_IGN);
    if (SSL_connect(session.get()) != 1 ||
        SSL_write_ex(session.get(), bytes.data(), bytes.size(), &count) != 1) {
      return "failed";
    }
    std::string replies;
    std::array<char, 16384> record;
    while (SSL_read_ex(session.get(), record.data(), record.size(), &count) == 1) {
      replies.append(record.data(), count);
    }
    return SSL_get_error(session.get(), 0) == SSL_ERROR_ZERO_RETURN ? replies : "failed";
  }

  ScratchDirectory files_;
  ReservedPort port_;
  std::string server_pem_ = files_.write("server.pem", make_identity("server"));
  std::string alice_pem_ = files_.write("alice.pem", make_identity("alice"));
  std::string stranger_pem_ = files_.write("stranger.pem", make_identity("alice"));
  std::string trusted_ = server_pem_;
};

TEST_F(Tls, CarriesLargeValuesAndPipelinesBesideThePlainPort) {
  start_with({"--tls-auth-clients", "no"});
  const std::string value = repeat("0123456789", 2 * kMebibyte);
  const std::string requests =
      encode_request({"SET", "k", value}) + repeat("PING\r\n", 5000) + "GET k\r\n";
  const std::string expected =
      fmt::format("+OK\r\n{}${}\r\n{}\r\n+OK\r\n", repeat("+PONG\r\n", 5000), value.size(), value);
  EXPECT_TRUE(converse("", requests) == expected);
  EXPECT_EQ(converse("", "STRLEN k\r\n", TLS1_2_VERSION), ":20971520\r\n+OK\r\n");
  EXPECT_EQ(ask({"STRLEN", "k"}), ":20971520");
}

TEST_F(Tls, ClientsNeedATrustedCertificateByDefault) {
  start_with({});
  EXPECT_EQ(converse(alice_pem_, ""), "+OK\r\n");
  EXPECT_EQ(converse("", "SET k v\r\n"), "failed");
  EXPECT_EQ(converse(stranger_pem_, "SET k v\r\n"), "failed");
  RespClient plain = RespClient::tcp(port_.port());
  plain.send("SET k v\r\n");
  EXPECT_FALSE(plain.receive_until_closed().contains("+OK"));
  EXPECT_EQ(ask({"DBSIZE"}), ":0");
  EXPECT_TRUE(connections_reach(1));
}

TEST_F(Tls, ACertificateCanNameTheUser) {
  start_with({"--tls-auth-clients", "optional", "--tls-auth-clients-user", "CN", "--user", "alice",
              "on", "+acl"});
  EXPECT_EQ(converse(alice_pem_, "ACL WHOAMI\r\n"), "$5\r\nalice\r\n+OK\r\n");
  EXPECT_EQ(converse("", "ACL WHOAMI\r\n"), "$7\r\ndefault\r\n+OK\r\n");
}

TEST_F(Tls, ConfigSetReadsTheFilesAgainOrChangesNothing) {
  start_with({"--tls-auth-clients", "no"});
  EXPECT_TRUE(
      ask({"CONFIG", "SET", "tls-key-file", alice_pem_}).contains("tls-key-file: cannot use"));
  EXPECT_EQ(converse("", ""), "+OK\r\n");

  files_.write("server.pem", read_file(alice_pem_));
  trusted_ = alice_pem_;
  EXPECT_EQ(converse("", ""), "failed");
  EXPECT_EQ(ask({"CONFIG", "SET", "tls-cert-file", server_pem_, "tls-protocols", "TLSv1.3"}),
            "+OK");
  EXPECT_EQ(converse("", ""), "+OK\r\n");
  EXPECT_EQ(converse("", "", TLS1_2_VERSION), "failed");
}

}  // namespace
}  // namespace mayfly::test
