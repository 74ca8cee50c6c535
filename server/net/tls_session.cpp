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
  BIO* const buffers = open_buffers();
  SSL_set_bio(session_.get(), buffers, buffers);
  if (side == Side::Server) {
    SSL_set_accept_state(session_.get());
  } else {
    SSL_connect(session_.get());  // It gets as far as the first message.
  }
}

// Lets OpenSSL read from `received_` and write to `unsent_`, with no buffer in between.
BIO* TlsSession::open_buffers() {
  static const BIO_METHOD* const method = [] {
    BIO_METHOD* const made = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "buffers");
    BIO_meth_set_read_ex(made, [](BIO* bio, char* room, size_t size, size_t* count) {
      InputBuffer& received = static_cast<TlsSession*>(BIO_get_data(bio))->received_;
      received.consume(*count = received.unread().copy(room, size));
      *count > 0 ? BIO_clear_retry_flags(bio) : BIO_set_retry_read(bio);
      return int{*count > 0};
    });
    BIO_meth_set_write_ex(made, [](BIO* bio, const char* bytes, size_t size, size_t* count) {
      static_cast<TlsSession*>(BIO_get_data(bio))->unsent_.append({bytes, *count = size});
      return 1;
    });
    BIO_meth_set_ctrl(made, [](BIO* /*bio*/, int request, long /*number*/, void* /*pointer*/) {
      return long{request == BIO_CTRL_FLUSH};
    });
    return made;
  }();
  BIO* const bio = BIO_new(method);
  if (bio == nullptr) throw std::bad_alloc();
  BIO_set_data(bio, this);
  BIO_set_init(bio, 1);
  return bio;
}

TlsSession::Status TlsSession::decrypt(InputBuffer& plain) {
  SSL* const session = session_.get();
  if (received_.unread().empty()) return Status::Open;
  ERR_clear_error();
  for (size_t count = 0;; plain.commit(count)) {
    const std::span<char> room = plain.prepare();
    if (SSL_read_ex(session, room.data(), room.size(), &count) != 1) break;
  }
  const int error = SSL_get_error(session, 0);
  if (error == SSL_ERROR_WANT_READ) return Status::Open;
  if (error == SSL_ERROR_ZERO_RETURN) return Status::Ended;
  std::array<char, 256> text;
  ERR_error_string_n(ERR_get_error(), text.data(), text.size());
  error_ = text.data();
  spdlog::debug("TLS failed: {}", error_);
  return Status::Failed;
}

// Writing to memory never falls short. After a failure of the session, it drops the bytes.
OutputBuffer& TlsSession::encrypt(OutputBuffer& plain) {
  if (has_unsent_bytes() || !is_established()) return unsent_;
  for (std::string_view piece; !plain.empty() && unsent_.size() < kEncryptedAtOnce;) {
    piece = plain.peek({&piece, 1}).front().substr(0, kEncryptedAtOnce);
    SSL_write(session_.get(), piece.data(), static_cast<int>(piece.size()));
    plain.consume(piece.size());
  }
  return unsent_;
}

void TlsSession::say_goodbye() {
  if (is_established()) SSL_shutdown(session_.get());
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
