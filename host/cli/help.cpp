#include "cli/help.hpp"

#include <fmt/core.h>

#include "cli/host_flags.hpp"

namespace piso {
namespace {

std::string help_row(const std::string& term, std::string_view description) {
  constexpr std::size_t kTermWidth = 30;
  if (term.size() > kTermWidth) return fmt::format("  {}\n  {:{}}  {}\n", term, "", kTermWidth, description);
  return fmt::format("  {:{}}  {}\n", term, kTermWidth, description);
}

std::string flag_section(std::string_view title, const std::vector<FlagSpec>& flags) {
  std::string text = flags.empty() ? "" : fmt::format("\n{}:\n", title);
  for (const FlagSpec& flag : flags) {
    text += help_row(fmt::format("--{}{}", flag.name, flag.takes_value ? " VALUE" : ""), flag.description);
  }
  return text;
}

}  // namespace

std::string program_help(const Vocabulary& vocabulary) {
  std::string text =
      "piso, a coding agent for the terminal\n\n"
      "Usage: piso [FLAG...] [--] [@FILE...] [PROMPT...]\n"
      "       piso [FLAG...] SUBCOMMAND [ARGUMENT...]\n\nSubcommands:\n";
  for (const SubcommandSpec& subcommand : vocabulary.subcommands) {
    if (!subcommand.description.empty()) text += help_row(subcommand.name, subcommand.description);
  }
  text += "\nFlags:\n";
  for (const HostFlag& flag : host_flags()) {
    if (flag.description.empty()) continue;
    text +=
        help_row(fmt::format("{}{}{} {}", flag.short_name, flag.short_name.empty() ? "" : ", ", flag.name, flag.value),
                 flag.description);
  }
  return text + flag_section("Flags of plugins", vocabulary.flags);
}

std::string subcommand_help(const SubcommandSpec& subcommand) {
  return fmt::format("{}\n\nUsage: piso {} {}\n{}", subcommand.description, subcommand.name, subcommand.usage,
                     flag_section("Flags", subcommand.flags));
}

}  // namespace piso
