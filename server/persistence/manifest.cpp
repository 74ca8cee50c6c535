#include "server/persistence/manifest.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "conf/statement.hpp"
#include "protocol/numbers.hpp"
#include "protocol/words.hpp"
#include "storage/snapshot/format.hpp"

namespace mayfly {
namespace {

constexpr std::string_view kIdentityComment = "# mayfly-log ";

std::optional<uint64_t> to_number(std::string_view text) {
  const auto number = parse_integer(text);
  return number && *number >= 0 ? std::optional<uint64_t>(*number) : std::nullopt;
}

std::vector<std::string> words_of(std::string_view line) {
  return split_words(line).value_or(std::vector<std::string>());
}

std::string line_for(const Manifest::Part& part, std::string_view type) {
  const std::string number = std::to_string(part.number);
  const std::string_view words[] = {part.name, "seq", number, "type", type};
  return format_statement("file", words) + '\n';
}

// A line is pairs of a name and a value. Type "h" is for a file that Redis has yet to delete.
void add_line(Manifest& manifest, std::string_view line) {
  const std::vector<std::string> words = words_of(line);
  std::map<std::string_view, std::string> fields;
  for (size_t i = 0; i + 1 < words.size(); i += 2) fields[words[i]] = words[i + 1];
  const Manifest::Part part{fields["file"], to_number(fields["seq"]).value_or(0)};
  if (part.name.empty() || part.name.contains('/') || part.number == 0) {
    throw DataError("it does not give a file's name and number");
  }
  if (fields["type"] == "b" && !manifest.base) {
    manifest.base = part;
  } else if (fields["type"] == "i" &&
             (manifest.increments.empty() || manifest.increments.back().number < part.number)) {
    manifest.increments.push_back(part);
  } else if (fields["type"] != "h") {
    throw DataError("the file has an unknown type, or is out of order");
  }
}

}  // namespace

Manifest Manifest::parse(std::string_view text) {
  Manifest manifest;
  size_t number = 0;
  for (const ConfigLine& line : split_config_lines(text)) {
    ++number;
    if (line.text.starts_with(kIdentityComment)) {
      std::vector<std::string> words = words_of(line.text.substr(kIdentityComment.size()));
      words.resize(3);
      manifest.identity = words[0];
      manifest.superseded_snapshot = words[2];
    } else if (!line.text.empty() && !line.text.starts_with('#')) {
      try {
        add_line(manifest, line.text);
      } catch (const DataError& error) {
        throw DataError(fmt::format("line {}: {}", number, error.what()));
      }
    }
  }
  if (manifest.parts().empty()) throw DataError("it lists no file");
  return manifest;
}

std::string Manifest::text() const {
  std::string text = std::string(kIdentityComment) + identity;
  if (!superseded_snapshot.empty()) text += " supersedes " + superseded_snapshot;
  text += '\n';
  if (base) text += line_for(*base, "b");
  for (const Part& increment : increments) text += line_for(increment, "i");
  return text;
}

Manifest Manifest::of_generation(const std::string& log_name, uint64_t number) {
  return {Part{fmt::format("{}.{}.base.rdb", log_name, number), number},
          {Part{fmt::format("{}.{}.incr.aof", log_name, number), number}}};
}

std::optional<uint64_t> Manifest::number_in(std::string_view file_name, std::string_view log_name) {
  if (!file_name.starts_with(std::string(log_name) + '.')) return std::nullopt;
  const std::string_view rest = file_name.substr(log_name.size() + 1);
  for (const std::string_view ending : {".base.rdb", ".base.aof", ".incr.aof"}) {
    if (rest.ends_with(ending)) return to_number(rest.substr(0, rest.size() - ending.size()));
  }
  return std::nullopt;
}

std::vector<Manifest::Part> Manifest::parts() const {
  std::vector<Part> all = increments;
  if (base) all.insert(all.begin(), *base);
  return all;
}

std::optional<LogPosition> LogPosition::parse(std::string_view text) {
  const std::vector<std::string> words = words_of(text);
  if (words.size() != 3 || !to_number(words[1]) || !to_number(words[2])) return std::nullopt;
  return LogPosition{words[0], *to_number(words[1]), *to_number(words[2])};
}

std::string LogPosition::text() const {
  return fmt::format("{} {} {}", identity, increment, offset);
}

}  // namespace mayfly
