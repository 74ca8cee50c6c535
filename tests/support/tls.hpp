#pragma once

#include <memory>
#include <string>

namespace mayfly::test {

// Owns an object of OpenSSL's.
template <class Object, void Free(Object*)>
struct Freer {
  void operator()(Object* object) const { Free(object); }
};
template <class Object, void Free(Object*)>
using Owned = std::unique_ptr<Object, Freer<Object, Free>>;

// A key and a self-signed certificate, in PEM. Trusting the certificate makes it an authority.
std::string make_identity(const std::string& name);

}  // namespace mayfly::test
