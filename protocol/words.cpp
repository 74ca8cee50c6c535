#include "protocol/words.hpp"

#include <charconv>

#include <fmt/format.h>

#include "protocol/ascii.hpp"

namespace mayfly {
namespace {

constexpr std::string_view kEscapeLetters = "nrtba";
constexpr std::string_view kEscapedBytes = "\n\r\t\b\a";

char take_byte(std::string_view& text) {
  const char byte = text.front();
  text.remove_prefix(1);
  return byte;
}

// `text` is what follows a backslash, and is not empty.
char take_escape(std::string_view& text) {
  const char letter = take_byte(text);
  if (letter == 'x' && text.size() >= 2) {
    unsigned char byte = 0;
    if (std::from_chars(text.data(), text.data() + 2, byte, 16).ptr == text.data() + 2) {
      text.remove_prefix(2);
      return static_cast<char>(byte);
    }
  }
  const size_t index = kEscapeLetters.find(letter);
  return index == std::string_view::npos ? letter : kEscapedBytes[index];
}

bool take_quoted(std::string_view& text, char mark, std::string& word) {
  while (!text.empty()) {
    const char byte = take_byte(text);
    if (byte == mark) return true;
    if (byte == '\\' && mark == '"' && !text.empty()) {
      word += take_escape(text);
    } else if (byte == '\\' && text.starts_with('\'')) {
      word += take_byte(text);
    } else {
      word += byte;
    }
  }
  return false;
}

}  // namespace

std::optional<std::string> take_word(std::string_view& line, char terminator) {
  constexpr std::string_view kSeparators = " \n\r\t";
  std::string word;
  while (!line.empty() && line.front() != terminator && !kSeparators.contains(line.front())) {
    const char byte = take_byte(line);
    if (byte == '"' || byte == '\'') {
      if (!take_quoted(line, byte, word)) return std::nullopt;
      if (!line.empty() && line.front() != terminator && !is_space(line.front()))
        return std::nullopt;
      break;
    }
    word += byte;
  }
  return word;
}

std::optional<std::vector<std::string>> split_words(std::string_view line) {
  std::vector<std::string> words;
  while (true) {
    while (!line.empty() && is_space(line.front())) line.remove_prefix(1);
    if (line.empty()) return words;
    auto word = take_word(line);
    if (!word) return std::nullopt;
    words.push_back(std::move(*word));
  }
}

std::string quote(std::string_view bytes) {
  std::string text = "\"";
  for (const char byte : bytes) {
    if (const size_t index = kEscapedBytes.find(byte); index != std::string_view::npos) {
      text += {'\\', kEscapeLetters[index]};
    } else if (byte == '"' || byte == '\\') {
      text += {'\\', byte};
    } else if (byte >= ' ' && byte <= '~') {
      text += byte;
    } else {
      text += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
    }
  }
  return text + '"';
}

}  // namespace mayfly
