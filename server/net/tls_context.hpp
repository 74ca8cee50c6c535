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

// Reads the files that the `tls-*` directives name. Null without `tls-port`. Throws ConfigError.
TlsContext make_tls_context(const Settings& settings);

}  // namespace mayfly
