// The constants of Redis's RDB format, which Valkey shares up to version 11.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace mayfly {

// Bytes that are damaged, or that hold something which Mayfly cannot.
class DataError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace rdb {

using Version = unsigned;
inline constexpr Version kBaseVersion = 11;  // Redis 7.2, and every Valkey.
inline constexpr Version kFieldDeadlinesVersion = 12;
inline constexpr Version kReleasedEntriesVersion = 14;  // For what XNACK leaves.
inline constexpr Version kLastRedisVersion = 14;
inline constexpr Version kValkeyVersion = 80;
inline constexpr Version kMayflyVersions = 20000;  // No Redis or Valkey reads those past this.
inline constexpr Version kMemberDeadlinesVersion = kMayflyVersions + 1;
inline constexpr Version kFirstChecksumVersion = 5;

constexpr bool is_known(Version version) {
  return (version >= 1 && version <= kLastRedisVersion) || version == kValkeyVersion ||
         version == kMemberDeadlinesVersion;
}

// The byte that starts a record. For a key, it gives the type and the encoding of the value.
enum class Tag : uint8_t {
  String = 0,
  List = 1,
  Set = 2,
  SortedSetOfText = 3,
  Hash = 4,
  SortedSet = 5,
  EarlyModuleValue = 6,
  ModuleValue = 7,
  HashZipmap = 9,
  ListZiplist = 10,
  SetIntset = 11,
  SortedSetZiplist = 12,
  HashZiplist = 13,
  ListOfZiplists = 14,
  Stream1 = 15,
  HashListpack = 16,
  SortedSetListpack = 17,
  ListOfListpacks = 18,
  Stream2 = 19,
  SetListpack = 20,
  Stream3 = 21,
  EarlyTimedHash = 22,  // Valkey has a timed hash of its own under this tag.
  EarlyTimedHashListpack = 23,
  TimedHash = 24,
  TimedHashListpack = 25,
  Stream4 = 26,
  Stream5 = 27,
  Array = 28,

  TimedSet = 200,  // These two are Mayfly's own.
  TimedSortedSet = 201,

  KeyMetadata = 243,  // In Valkey, a cluster's slot import.
  SlotSizes = 244,
  Library = 245,
  EarlyLibrary = 246,
  ModuleData = 247,
  IdleTime = 248,
  Frequency = 249,
  Note = 250,
  DatabaseSize = 251,
  DeadlineMilliseconds = 252,
  DeadlineSeconds = 253,
  Database = 254,
  End = 255,
};

// A file starts with one of these, and its version in digits, in this many bytes together.
inline constexpr std::string_view kRedisMagic = "REDIS";
inline constexpr std::string_view kValkeyMagic = "VALKEY";
inline constexpr std::string_view kMayflyMagic = "MAYFLY";
inline constexpr size_t kHeaderBytes = 9;

std::string header_of(Version version);

// The first byte of a length has 6 bits of it, or these have more follow.
inline constexpr uint8_t kLength14 = 0x40;
inline constexpr uint8_t kLength32 = 0x80;
inline constexpr uint8_t kLength64 = 0x81;

// What may stand in the place of a string's length.
inline constexpr uint8_t kInteger8 = 0xc0;
inline constexpr uint8_t kInteger16 = 0xc1;
inline constexpr uint8_t kInteger32 = 0xc2;
inline constexpr uint8_t kCompressed = 0xc3;

// Takes a CRC-64 on over more bytes. That of nothing is 0.
uint64_t extend_checksum(uint64_t checksum, std::string_view bytes);

}  // namespace rdb
}  // namespace mayfly
