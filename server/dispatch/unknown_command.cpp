#include "server/dispatch/unknown_command.hpp"

#include "protocol/ascii.hpp"
#include "server/dispatch/command_error.hpp"

namespace mayfly {
namespace {

struct Omission {
  std::string_view feature;
  std::string_view commands;  // Each between spaces.
};

// What Redis has and Mayfly has not.
constexpr Omission kOmissions[] = {
    {"modules", " module|load module|loadex module|unload "},
    {"vector sets",
     " vadd vcard vdim vemb vgetattr vinfo vismember vlinks vrandmember vrange vrem vsetattr"
     " vsim "},
    {"the array type",
     " arcount ardel ardelrange arget argetrange argrep arinfo arinsert arlastitems arlen armget"
     " armset arnext arop arring arscan arseek arset "},
    {"Redis Cluster", " trimslots "},
    {"hot key tracking", " hotkeys "},
    {"idempotent stream producers", " xcfgset xidmprecord "},
    {"Redis's self-tests", " pfdebug pfselftest "},
    {"LOLWUT", " lolwut "},
};

}  // namespace

std::optional<std::string_view> omitted_feature(std::string_view name) {
  if (name.contains(' ')) return std::nullopt;
  const std::string word = ' ' + lowercase(name) + ' ';
  for (const auto& [feature, commands] : kOmissions) {
    if (commands.contains(word)) return feature;
  }
  return std::nullopt;
}

// Libraries probe for features by the words "unknown command", so an omission starts the same way.
std::string describe_unknown(const CommandTable& commands, Arguments arguments) {
  const std::string_view name = excerpt(arguments[0]);
  if (commands.find_top_level(arguments[0]) != nullptr) {
    const std::string_view subcommand = excerpt(arguments[1]);
    if (const auto feature = omitted_feature(fmt::format("{}|{}", name, subcommand))) {
      return fmt::format("ERR unknown subcommand '{}': Mayfly does not support {}", subcommand,
                         *feature);
    }
    return fmt::format("ERR unknown subcommand '{}'. Try {} HELP.", subcommand, uppercase(name));
  }
  if (const auto feature = omitted_feature(name)) {
    return fmt::format("ERR unknown command '{}': Mayfly does not support {}", name, *feature);
  }

  constexpr size_t kShownBytes = 128;
  std::string shown;
  for (size_t i = 1; i < arguments.size() && shown.size() < kShownBytes; ++i) {
    shown += fmt::format("'{}' ", excerpt(arguments[i], kShownBytes - shown.size()));
  }
  return fmt::format("ERR unknown command '{}'{}{}", name,
                     shown.empty() ? "" : ", with args beginning with: ", shown);
}

}  // namespace mayfly
