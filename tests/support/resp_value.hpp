#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mayfly::test {

// A command's name and its arguments.
using Request = std::vector<std::string>;

// One RESP2 or RESP3 reply. Two are equal only if they were the same on the wire. The tests have a
// codec of their own so that a mistake in the server's cannot cancel itself out.
struct RespValue {
  enum class Type : char {
    Status = '+',
    Error = '-',
    Integer = ':',
    Bulk = '$',
    Array = '*',
    Null = '_',
    Double = ',',
    Boolean = '#',
    BigNumber = '(',
    BulkError = '!',
    Verbatim = '=',
    Map = '%',
    Set = '~',
    Push = '>',
    // RESP2's "$-1" and "*-1", which have no marker of their own.
    NullBulk = 'b',
    NullArray = 'a',
  };

  Type type = Type::Null;
  std::string text;                 // Of a scalar; a number keeps its digits.
  std::vector<RespValue> elements;  // Of an aggregate; a map's keys and values alternate.

  bool operator==(const RespValue&) const = default;

  bool is_error() const { return type == Type::Error || type == Type::BulkError; }
  bool is_aggregate() const;

  // Throws unless this is an integer.
  std::int64_t integer() const;

  // The value under `key` in a map, or in the array that stands for one in RESP2. Null if absent.
  const RespValue* find(std::string_view key) const;
};

// Removes the first reply from `input` and returns it, or leaves `input` alone if the reply is
// incomplete. Throws if it is malformed.
std::optional<RespValue> parse_reply(std::string_view& input);

std::string encode_request(const Request& request);

// One line for people, such as `*[+OK, :1, "a\x00", $nil]`. Long strings are cut short.
std::string render(const RespValue& value);
std::string render(const Request& request);
std::ostream& operator<<(std::ostream& stream, const RespValue& value);

}  // namespace mayfly::test
