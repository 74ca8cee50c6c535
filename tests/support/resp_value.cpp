#include "support/resp_value.hpp"

#include <charconv>
#include <ostream>
#include <stdexcept>

#include <fmt/format.h>

namespace mayfly::test {
namespace {

using Type = RespValue::Type;

constexpr std::string_view kLineEnd = "\r\n";

std::string quote(std::string_view bytes) {
  constexpr std::size_t kShownBytes = 120;
  std::string text = "\"";
  for (const char byte : bytes.substr(0, kShownBytes)) {
    if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\') {
      text += byte;
    } else {
      text += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
    }
  }
  text += '"';
  return bytes.size() > kShownBytes ? fmt::format("{}...({} bytes)", text, bytes.size()) : text;
}

[[noreturn]] void reject(std::string_view bytes) {
  throw std::runtime_error("malformed reply: " + quote(bytes));
}

std::int64_t parse_integer(std::string_view digits) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  if (error != std::errc() || end != digits.end()) reject(digits);
  return number;
}

std::optional<RespValue> parse_string(Type type, std::int64_t size, std::string_view& input) {
  if (size == -1 && type == Type::Bulk) return RespValue{Type::NullBulk};
  if (size < 0) reject(input);
  if (input.size() < size + kLineEnd.size()) return std::nullopt;
  if (!input.substr(size).starts_with(kLineEnd)) reject(input);
  RespValue value{type, std::string(input.substr(0, size))};
  input.remove_prefix(size + kLineEnd.size());
  return value;
}

std::optional<RespValue> parse_aggregate(Type type, std::int64_t size, std::string_view& input) {
  if (size == -1 && type == Type::Array) return RespValue{Type::NullArray};
  if (size < 0) reject(input);
  RespValue value{type};
  for (std::int64_t left = type == Type::Map ? 2 * size : size; left > 0; --left) {
    std::optional<RespValue> element = parse_reply(input);
    if (!element) return std::nullopt;
    value.elements.push_back(std::move(*element));
  }
  return value;
}

}  // namespace

bool RespValue::is_aggregate() const {
  return type == Type::Array || type == Type::Map || type == Type::Set || type == Type::Push;
}

std::int64_t RespValue::integer() const {
  if (type != Type::Integer) throw std::runtime_error("not an integer: " + render(*this));
  return parse_integer(text);
}

const RespValue* RespValue::find(std::string_view key) const {
  for (std::size_t i = 0; i + 1 < elements.size(); i += 2) {
    if (elements[i].text == key) return &elements[i + 1];
  }
  return nullptr;
}

std::optional<RespValue> parse_reply(std::string_view& input) {
  const std::size_t line_size = input.find(kLineEnd);
  if (line_size == std::string_view::npos) return std::nullopt;
  const auto type = static_cast<Type>(input.front());
  const std::string_view line = input.substr(1, line_size - 1);
  std::string_view rest = input.substr(line_size + kLineEnd.size());

  std::optional<RespValue> value = RespValue{type};
  if (value->is_aggregate()) {
    value = parse_aggregate(type, parse_integer(line), rest);
  } else if (type == Type::Bulk || type == Type::BulkError || type == Type::Verbatim) {
    value = parse_string(type, parse_integer(line), rest);
  } else if (std::string_view("+-:_,#(").contains(input.front())) {
    value->text = line;
  } else {
    reject(input);
  }
  if (value) input = rest;
  return value;
}

std::string encode_request(const Request& request) {
  std::string bytes = fmt::format("*{}\r\n", request.size());
  for (const std::string& argument : request) {
    bytes.append(fmt::format("${}\r\n", argument.size())).append(argument).append(kLineEnd);
  }
  return bytes;
}

std::string render(const RespValue& value) {
  const char marker = static_cast<char>(value.type);
  if (value.type == Type::NullBulk) return "$nil";
  if (value.type == Type::NullArray) return "*nil";
  if (value.type == Type::Bulk) return quote(value.text);
  if (value.type == Type::Verbatim) return marker + quote(value.text);
  if (!value.is_aggregate()) return marker + value.text;
  std::string text{marker, '['};
  for (std::size_t i = 0; i < value.elements.size(); ++i) {
    if (i > 0) text += value.type == Type::Map && i % 2 == 1 ? ": " : ", ";
    text += render(value.elements[i]);
  }
  return text + ']';
}

std::string render(const Request& request) {
  std::string text;
  for (const std::string& argument : request) {
    if (!text.empty()) text += ' ';
    const std::string quoted = quote(argument);
    const bool plain =
        !argument.empty() && !argument.contains(' ') && quoted == '"' + argument + '"';
    text += plain ? argument : quoted;
  }
  return text;
}

std::ostream& operator<<(std::ostream& stream, const RespValue& value) {
  return stream << render(value);
}

}  // namespace mayfly::test
