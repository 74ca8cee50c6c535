#include <openssl/pem.h>
#include <openssl/ssl.h>

#include <csignal>

#include <fmt/core.h>

#include "integration/server_test.hpp"

namespace mayfly::test {
namespace {

template <class Object, void Free(Object*)>
using Owned = std::unique_ptr<Object, decltype([](Object* object) { Free(object); })>;

// A key and a self-signed certificate, in PEM. Trusting the certificate makes it an authority.
std::string make_identity(const std::string& name) {
  const Owned<EVP_PKEY, EVP_PKEY_free> key(EVP_EC_gen("P-256"));
  const Owned<X509, X509_free> certificate(X509_new());
  X509_NAME* const subject = X509_get_subject_name(certificate.get());
  X509_NAME_add_entry_by_txt(subject, "CN", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char*>(name.c_str()), -1, -1, 0);
  X509_set_issuer_name(certificate.get(), subject);
  X509_gmtime_adj(X509_getm_notBefore(certificate.get()), -3600);
  X509_gmtime_adj(X509_getm_notAfter(certificate.get()), 3600);
  X509_set_pubkey(certificate.get(), key.get());
  X509_sign(certificate.get(), key.get(), EVP_sha256());

  const Owned<BIO, BIO_vfree> text(BIO_new(BIO_s_mem()));
  PEM_write_bio_X509(text.get(), certificate.get());
  PEM_write_bio_PrivateKey(text.get(), key.get(), nullptr, nullptr, 0, nullptr, nullptr);
  char* bytes = nullptr;
  const auto size = static_cast<std::size_t>(BIO_get_mem_data(text.get(), &bytes));
  return {bytes, size};
}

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
