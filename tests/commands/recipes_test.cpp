// Runs docs/recipes.md. Each recipe has a fresh server with its `conf` block, and in its `console`
// blocks a comment such as "# 20 minutes later" lets that time pass.
#include <regex>
#include <sstream>

#include <fmt/format.h>

#include "commands/test_engine.hpp"
#include "support/generated_docs.hpp"
#include "support/scratch_directory.hpp"

namespace mayfly::test {
namespace {

std::string as_redis_cli_shows(const RespValue& value, const std::string& indent = "") {
  using enum RespValue::Type;
  if (value.type == Integer) return fmt::format("(integer) {}\n", value.text);
  if (value.type == Bulk) return fmt::format("\"{}\"\n", value.text);
  if (value.type == NullBulk || value.type == NullArray) return "(nil)\n";
  if (value.type != Array)
    return fmt::format("{}{}\n", value.is_error() ? "(error) " : "", value.text);
  std::string text;
  for (size_t i = 0; i < value.elements.size(); ++i) {
    text += fmt::format("{}{}) {}", i == 0 ? "" : indent, i + 1,
                        as_redis_cli_shows(value.elements[i], indent + "   "));
  }
  return text;
}

class Recipes : public EngineTest {
 protected:
  // Returns the block as it would be with the server's replies.
  std::string play(const std::string& block) {
    const std::regex pause(R"(# (\d+) (second|minute)s? later.*)");
    std::istringstream lines(block);
    std::string played;
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with("> ")) played += line + '\n' + as_redis_cli_shows(run(line.substr(2)));
      if (line.starts_with("# ")) played += line + '\n';
      if (std::smatch match; std::regex_match(line, match, pause)) {
        run_for(std::stoi(match[1]) * (match[2] == "minute" ? 60s : 1s));
      }
    }
    return played;
  }
};

TEST_F(Recipes, GiveTheRepliesThatThePageShows) {
  std::istringstream page(read_file(source_path("docs/recipes.md")));
  int played = 0;
  for (std::string line; std::getline(page, line);) {
    if (line.starts_with("## ")) restart("");
    if (!line.starts_with("```")) continue;
    std::string block;
    for (std::string inner; std::getline(page, inner) && inner != "```";) block += inner + '\n';
    if (line == "```conf") {
      restart(block);
    } else {
      EXPECT_EQ(play(block), block);
      ++played;
    }
  }
  EXPECT_GE(played, 4);
}

}  // namespace
}  // namespace mayfly::test
