#include "server/net/tls_context.hpp"

#include <openssl/err.h>
#include <openssl/pem.h>

#include <array>
#include <functional>

#include <fmt/format.h>

#include "conf/config_error.hpp"
#include "conf/syntax.hpp"
#include "protocol/ascii.hpp"
#include "protocol/words.hpp"

namespace mayfly {
namespace {

// Makes an OpenSSL call on a directive's value, unless that is empty.
template <class Use>
void use(std::string_view directive, const std::string& value, Use call) {
  ERR_clear_error();
  if (value.empty() || call(value.c_str()) == 1) return;
  std::array<char, 256> cause;
  ERR_error_string_n(ERR_get_error(), cause.data(), cause.size());
  throw ConfigError(fmt::format("{}: cannot use {}: {}", directive, quote(value), cause.data()));
}

void choose_protocols(SSL_CTX* context, const std::string& names) {
  constexpr std::pair<std::string_view, uint64_t> kVersions[] = {{"tlsv1", SSL_OP_NO_TLSv1},
                                                                 {"tlsv1.1", SSL_OP_NO_TLSv1_1},
                                                                 {"tlsv1.2", SSL_OP_NO_TLSv1_2},
                                                                 {"tlsv1.3", SSL_OP_NO_TLSv1_3}};
  const std::string wanted = names.empty() ? "tlsv1.2 tlsv1.3" : lowercase(names);
  std::vector<std::string_view> words = split_at_spaces(wanted);
  for (const auto& [name, refusal] : kVersions) {
    if (std::erase(words, name) == 0) SSL_CTX_set_options(context, refusal);
  }
  if (!words.empty()) {
    throw ConfigError("tls-protocols: use some of TLSv1, TLSv1.1, TLSv1.2 and TLSv1.3");
  }
}

struct Identity {
  std::string prefix;  // Of its directives.
  std::string certificate;
  std::string key;
  std::string passphrase;
};

Identity server_identity(const Settings& settings) {
  return {"tls-", settings.tls_cert_file, settings.tls_key_file, settings.tls_key_file_pass};
}

void load_identity(SSL_CTX* context, Identity identity) {
  use(identity.prefix + "cert-file", identity.certificate,
      [&](const char* path) { return SSL_CTX_use_certificate_chain_file(context, path); });

  // With a passphrase, even an empty one, OpenSSL does not ask the terminal.
  SSL_CTX_set_default_passwd_cb_userdata(context, identity.passphrase.data());
  use(identity.prefix + "key-file", identity.key, [&](const char* path) {
    return SSL_CTX_use_PrivateKey_file(context, path, SSL_FILETYPE_PEM) == 1
               ? SSL_CTX_check_private_key(context)
               : 0;
  });
  SSL_CTX_set_default_passwd_cb_userdata(context, nullptr);
}

bool has_authorities(const Settings& settings) {
  return !settings.tls_ca_cert_file.empty() || !settings.tls_ca_cert_dir.empty();
}

void load_key_exchange(SSL_CTX* context, const Settings& settings) {
  SSL_CTX_set_dh_auto(context, settings.tls_dh_params_file.empty() ? 1 : 0);
  use("tls-dh-params-file", settings.tls_dh_params_file, [&](const char* path) {
    const std::unique_ptr<BIO, decltype(&BIO_free)> file(BIO_new_file(path, "r"), BIO_free);
    EVP_PKEY* const parameters = file ? PEM_read_bio_Parameters(file.get(), nullptr) : nullptr;
    if (parameters != nullptr && SSL_CTX_set0_tmp_dh_pkey(context, parameters) == 1) return 1;
    EVP_PKEY_free(parameters);
    return 0;
  });
}

void verify_clients(SSL_CTX* context, const Settings& settings) {
  if (settings.tls_auth_clients == ClientCertificates::No) return;
  if (!has_authorities(settings)) {
    throw ConfigError("tls-auth-clients needs tls-ca-cert-file or tls-ca-cert-dir, or to be `no`");
  }
  const bool is_required = settings.tls_auth_clients == ClientCertificates::Yes;
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER | (is_required ? SSL_VERIFY_FAIL_IF_NO_PEER_CERT : 0),
                     nullptr);
}

void cache_sessions(SSL_CTX* context, const Settings& settings) {
  static constexpr unsigned char kName[] = "mayfly";
  SSL_CTX_set_session_id_context(context, kName, sizeof kName);
  SSL_CTX_sess_set_cache_size(context, settings.tls_session_cache_size);
  SSL_CTX_set_timeout(context, settings.tls_session_cache_timeout.count());
  if (settings.tls_session_caching) return;
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_options(context, SSL_OP_NO_TICKET);
  SSL_CTX_set_num_tickets(context, 0);
}

TlsContext make_context(const Settings& settings, Identity identity) {
  TlsContext owner(SSL_CTX_new(TLS_method()));
  SSL_CTX* const context = owner.get();
  if (context == nullptr) throw ConfigError("OpenSSL could not start");

  SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
  if (settings.tls_prefer_server_ciphers)
    SSL_CTX_set_options(context, SSL_OP_CIPHER_SERVER_PREFERENCE);
  choose_protocols(context, settings.tls_protocols);
  use("tls-ciphers", settings.tls_ciphers, std::bind_front(SSL_CTX_set_cipher_list, context));
  use("tls-ciphersuites", settings.tls_ciphersuites,
      std::bind_front(SSL_CTX_set_ciphersuites, context));
  load_identity(context, std::move(identity));
  use("tls-ca-cert-file", settings.tls_ca_cert_file,
      std::bind_front(SSL_CTX_load_verify_file, context));
  use("tls-ca-cert-dir", settings.tls_ca_cert_dir,
      std::bind_front(SSL_CTX_load_verify_dir, context));
  return owner;
}

TlsContext make_server_context(const Settings& settings) {
  if (settings.tls_port == settings.port) throw ConfigError("port and tls-port must differ");
  if (settings.tls_cert_file.empty() || settings.tls_key_file.empty()) {
    throw ConfigError("tls-port needs tls-cert-file and tls-key-file");
  }
  TlsContext context = make_context(settings, server_identity(settings));
  load_key_exchange(context.get(), settings);
  verify_clients(context.get(), settings);
  cache_sessions(context.get(), settings);
  return context;
}

// As in Redis, the authorities vouch for the primary, whatever name it has.
TlsContext make_replica_context(const Settings& settings) {
  if (!has_authorities(settings)) {
    throw ConfigError("tls-replication needs tls-ca-cert-file or tls-ca-cert-dir");
  }
  const Identity own{"tls-client-", settings.tls_client_cert_file, settings.tls_client_key_file,
                     settings.tls_client_key_file_pass};
  TlsContext context =
      make_context(settings, own.certificate.empty() ? server_identity(settings) : own);
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
  return context;
}

}  // namespace

TlsContexts::TlsContexts(const Settings& settings)
    : for_clients(settings.tls_port != 0 ? make_server_context(settings) : nullptr),
      for_primary(settings.tls_replication ? make_replica_context(settings) : nullptr) {}

}  // namespace mayfly
