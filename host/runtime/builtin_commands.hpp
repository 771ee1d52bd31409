// piso's own slash commands, as far as they need no screen. The terminal adds a picker to those that take an argument.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace piso {

class Runtime;

struct RuntimeCommand {
  std::string_view name;
  std::string_view description;
  /// Blocks. It reports through the runtime's Ui, and throws an Error if it fails.
  void (*run)(Runtime&, const std::string& arguments);
};

std::span<const RuntimeCommand> runtime_commands();
/// Returns null if there is no command of that name.
const RuntimeCommand* find_runtime_command(std::string_view name);

/// `/name arguments`, taken apart. The name is empty if the text starts with no slash.
struct SlashCommand {
  explicit SlashCommand(std::string_view text);

  std::string name;
  std::string arguments;
};

}  // namespace piso
