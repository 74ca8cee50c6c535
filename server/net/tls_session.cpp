#include "server/net/tls_session.hpp"

#include <openssl/err.h>
#include <openssl/x509v3.h>

#include <spdlog/spdlog.h>

namespace mayfly {
namespace {

// Replies past this stay plain for now, where the client's limits count them.
constexpr size_t kEncryptedAtOnce = 256 * 1024;

std::string text_of(const ASN1_STRING* text) {
  return {reinterpret_cast<const char*>(ASN1_STRING_get0_data(text)),
          static_cast<size_t>(ASN1_STRING_length(text))};
}

}  // namespace

TlsSession::TlsSession(SSL_CTX& context, Side side) : session_(SSL_new(&context)) {
  if (!session_) throw std::bad_alloc();
  SSL_set_bio(session_.get(), BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
  if (side == Side::Server) {
    SSL_set_accept_state(session_.get());
  } else {
    SSL_connect(session_.get());  // It gets as far as the first message.
    collect();
  }
}

TlsSession::Status TlsSession::decrypt(InputBuffer& plain) {
  SSL* const session = session_.get();
  const std::string_view bytes = received_.unread();
  if (bytes.empty()) return Status::Open;
  size_t count = 0;
  BIO_write_ex(SSL_get_rbio(session), bytes.data(), bytes.size(), &count);
  received_.consume(count);

  std::array<char, SSL3_RT_MAX_PLAIN_LENGTH> record;
  ERR_clear_error();
  while (SSL_read_ex(session, record.data(), record.size(), &count) == 1) {
    plain.append({record.data(), count});
  }
  const int error = SSL_get_error(session, 0);
  collect();
  if (error == SSL_ERROR_WANT_READ) return Status::Open;
  if (error == SSL_ERROR_ZERO_RETURN) return Status::Ended;
  ERR_error_string_n(ERR_get_error(), record.data(), record.size());
  error_ = record.data();
  spdlog::debug("TLS failed: {}", error_);
  return Status::Failed;
}

// Writing to memory never falls short. After a failure of the session, it drops the bytes.
OutputBuffer& TlsSession::encrypt(OutputBuffer& plain) {
  if (has_unsent_bytes() || !is_established()) return unsent_;
  for (std::string_view piece; !plain.empty() && unsent_.size() < kEncryptedAtOnce;) {
    plain.peek({&piece, 1});
    SSL_write(session_.get(), piece.data(), static_cast<int>(piece.size()));
    plain.consume(piece.size());
    collect();
  }
  return unsent_;
}

void TlsSession::say_goodbye() {
  if (is_established()) SSL_shutdown(session_.get());
  collect();
}

void TlsSession::collect() {
  BIO* const written = SSL_get_wbio(session_.get());
  char* bytes = nullptr;
  const auto size = static_cast<size_t>(BIO_get_mem_data(written, &bytes));
  if (size == 0) return;
  unsent_.append({bytes, size});
  BIO_reset(written);
}

std::vector<std::string> TlsSession::peer_names(CertificateUser part) const {
  std::vector<std::string> names;
  const X509* const certificate = SSL_get0_peer_certificate(session_.get());
  if (certificate == nullptr) return names;
  if (part == CertificateUser::CommonName) {
    const X509_NAME* const subject = X509_get_subject_name(certificate);
    const int index = X509_NAME_get_index_by_NID(subject, NID_commonName, -1);
    if (index >= 0)
      names.push_back(text_of(X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, index))));
  } else if (part == CertificateUser::Uri) {
    auto* const others = static_cast<GENERAL_NAMES*>(
        X509_get_ext_d2i(certificate, NID_subject_alt_name, nullptr, nullptr));
    for (int i = 0; i < sk_GENERAL_NAME_num(others); ++i) {
      const GENERAL_NAME* const name = sk_GENERAL_NAME_value(others, i);
      if (name->type == GEN_URI) names.push_back(text_of(name->d.uniformResourceIdentifier));
    }
    GENERAL_NAMES_free(others);
  }
  return names;
}

}  // namespace mayfly
