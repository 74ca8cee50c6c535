#pragma once

#include <openssl/ssl.h>

#include <memory>

#include "conf/settings.hpp"

namespace mayfly {

struct TlsDeleter {
  void operator()(SSL_CTX* context) const { SSL_CTX_free(context); }
  void operator()(SSL* session) const { SSL_free(session); }
};
using TlsContext = std::unique_ptr<SSL_CTX, TlsDeleter>;

// Each is null unless its directive is on: `tls-port`, or `tls-replication`.
struct TlsContexts {
  // Reads the files that the `tls-*` directives name. Throws ConfigError.
  explicit TlsContexts(const Settings& settings);

  TlsContext for_clients;
  TlsContext for_primary;
};

}  // namespace mayfly
