// One connection's TLS, as a codec between buffers. The connection moves the encrypted bytes just
// as it moves plain ones, so all that plain connections pay for TLS is a test for null.
#pragma once

#include <string>
#include <vector>

#include "protocol/input_buffer.hpp"
#include "protocol/output_buffer.hpp"
#include "server/net/tls_context.hpp"

namespace mayfly {

class TlsSession {
 public:
  enum class Status { Open, Ended, Failed };

  enum class Side { Server, Client };

  TlsSession(SSL_CTX& context, Side side);
  TlsSession(const TlsSession&) = delete;
  TlsSession& operator=(const TlsSession&) = delete;

  // What the socket is read into.
  InputBuffer& received() { return received_; }

  // Takes the handshake on and decrypts, as far as received() allows.
  Status decrypt(InputBuffer& plain);
  const std::string& error() const { return error_; }
  bool is_established() const { return SSL_is_init_finished(session_.get()) == 1; }

  // Once all that was encrypted has been sent, encrypts some more of `plain`. Returns what to send.
  OutputBuffer& encrypt(OutputBuffer& plain);
  bool has_unsent_bytes() const { return !unsent_.empty(); }

  // Adds the notice that nothing more will be sent.
  void say_goodbye();

  // From the client's verified certificate, if it has shown one.
  std::vector<std::string> peer_names(CertificateUser part) const;

 private:
  BIO* open_buffers();

  std::unique_ptr<SSL, TlsDeleter> session_;
  InputBuffer received_;
  OutputBuffer unsent_;
  std::string error_;
};

}  // namespace mayfly
