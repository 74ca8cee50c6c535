#include "server/scripting/sha1.hpp"

#include <openssl/sha.h>

#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace mayfly {

std::string sha1_hex(std::string_view bytes) {
  std::array<unsigned char, SHA_DIGEST_LENGTH> digest{};
  SHA1(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace mayfly
