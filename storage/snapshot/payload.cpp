#include "storage/snapshot/payload.hpp"

#include "storage/snapshot/values.hpp"
#include "storage/types/members.hpp"

namespace mayfly::rdb {
namespace {

constexpr size_t kPayloadBufferBytes = 1024;

std::string seal(Version version, bool compresses, FunctionRef<void(Encoder&)> write) {
  std::string payload;
  const auto append = [&](std::string_view bytes) { payload += bytes; };
  Encoder output(append, compresses, kPayloadBufferBytes);
  write(output);
  output.little_endian(static_cast<uint16_t>(version));
  output.finish();
  return payload;
}

}  // namespace

std::optional<std::string> dump_value(Key& key, bool compresses) {
  if (!key || (key.has_timed_members() && Members(key, key.type()).size_up_to(1) == 0)) {
    return std::nullopt;
  }
  const Tag tag = tag_of(key);
  return seal(version_of(tag), compresses, [&](Encoder& output) {
    output.tag(tag);
    write_value(output, key, tag);
  });
}

std::string dump_libraries(std::span<const std::string_view> sources, bool compresses) {
  return seal(kBaseVersion, compresses, [&](Encoder& output) {
    for (const std::string_view source : sources) {
      output.tag(Tag::Library);
      output.string(source);
    }
  });
}

std::optional<Payload> Payload::open(std::string_view bytes) {
  constexpr size_t kFooterBytes = sizeof(uint16_t) + sizeof(uint64_t);
  if (bytes.size() < kFooterBytes) return std::nullopt;
  Decoder input(bytes);
  const std::string_view records = input.bytes(bytes.size() - kFooterBytes);
  const Version version = input.little_endian<uint16_t>();
  const uint64_t checksum = input.checksum();
  if (!is_known(version) || input.little_endian<uint64_t>() != checksum) return std::nullopt;
  return Payload(records, version);
}

void Payload::read_value(Key& key, Deadline deadline) const {
  Decoder input(records_);
  ValueReader(input, version_).read(input.tag(), key, deadline);
  if (!key || !input.done()) throw DataError("the payload is not one value");
}

std::vector<std::string> Payload::read_libraries() const {
  std::vector<std::string> sources;
  for (Decoder input(records_); !input.done(); input.string(sources.emplace_back())) {
    if (input.tag() != Tag::Library) throw DataError("given type is not a function");
  }
  return sources;
}

}  // namespace mayfly::rdb
