// The slash commands that need the screen, and the pickers for those of the runtime that are typed without an argument.
// Each runs as a task, so it may block.
#pragma once

#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "frontends/terminal/terminal_ui.hpp"
#include "runtime/runtime.hpp"

namespace piso::terminal {

struct CommandCall {
  Runtime& runtime;
  TerminalUi& ui;
  std::string arguments;
  std::stop_token stop;

  void say(const std::string& text) const { ui.notify(text, Severity::Info); }
  void print(Definitions table) const;
};

struct BuiltinCommand {
  std::string_view name;
  std::string_view description;  ///< Empty for the picker of a runtime's command.
  void (*run)(const CommandCall&);
};

std::span<const BuiltinCommand> login_commands();
std::span<const BuiltinCommand> model_commands();
std::span<const BuiltinCommand> session_commands();
std::span<const BuiltinCommand> settings_commands();

/// piso's own, then those of plugins, templates and skills.
std::vector<CommandInfo> all_commands(const Runtime& runtime);

/// Does what the user typed: a slash command, a `!` command or a prompt. A prompt that is refused returns to the
/// editor.
void run_typed(Runtime& runtime, TerminalUi& ui, Prompt prompt, const std::stop_token& stop);

/// Throws an Error if a text that is on its way to the model was probably meant as a command.
void refuse_mistyped_command(const Runtime& runtime, std::string_view text);

/// Puts a text on the clipboard, and says how far that is known to have worked.
void copy_text(const CommandCall& call, const std::string& text);
void choose_model_cycle(const CommandCall& call);
void move_in_tree(const CommandCall& call);
/// Gives the editor the prompt that a move in the session has taken out of it. No value means that it was cancelled.
void return_to_editor(const CommandCall& call, const std::optional<MarkedText>& text);
void use_model(const CommandCall& call, const ModelChoice& choice, bool as_default);
void pick_model(const CommandCall& call, const std::vector<ModelInfo>& models, bool as_default);
/// Leads a user who has no model to one.
void offer_models(const CommandCall& call);
/// No value if none was picked.
std::optional<Path> pick_session(const CommandCall& call);

}  // namespace piso::terminal
