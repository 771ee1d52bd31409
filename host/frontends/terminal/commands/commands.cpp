#include "frontends/terminal/commands/commands.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "config/folders.hpp"
#include "frontends/terminal/scene.hpp"
#include "runtime/builtin_commands.hpp"

namespace piso::terminal {
namespace {

void show_keys(const CommandCall& call) {
  Definitions keys{
      {"Enter", "send; while the agent works, steer it"},
      {"Alt+Enter", "queue a follow-up"},
      {"Alt+Up", "take the queue back into the editor"},
      {"Ctrl+J", "new line; also Shift+Enter, or \\ then Enter"},
      {"Esc", "stop; twice when idle: /tree"},
      {"Ctrl+C", "clear the editor; twice: quit"},
      {"Ctrl+D", "quit, when the editor is empty"},
      {"Ctrl+O", "read and search the whole transcript"},
      {"Ctrl+T", "show or hide thinking"},
      {"Ctrl+L", "pick a model; Ctrl+P takes the next"},
      {"Shift+Tab", "next thinking level"},
      {"Ctrl+G", "write in $EDITOR"},
      {"Ctrl+X", "copy the last reply"},
      {"Ctrl+V", "paste an image"},
      {"Ctrl+-", "undo"},
      {"@, Tab", "complete a file's name"},
      {"!, !!", "run a command; the model sees the output, or does not"},
  };
  for (const Shortcut& shortcut : call.runtime.extensions().shortcuts()) {
    keys.emplace_back(shortcut.key, shortcut.description);
  }
  call.print(std::move(keys));
  call.ui.post([](Scene& scene) {
    std::string text;
    for (const auto& [action, own] : scene.keymap.changes()) {
      text += fmt::format("\n{}: {}", action, own.empty() ? "no key" : join(own, ", "));
    }
    if (!text.empty()) scene.notify("Changed by keybindings.json:" + text);
  });
}

void show_help(const CommandCall& call) {
  Definitions commands;
  for (const CommandInfo& command : all_commands(call.runtime)) {
    commands.emplace_back('/' + command.name, one_line(command.description, 120));
  }
  call.print(std::move(commands));
  show_keys(call);
}

void quit_session(const CommandCall& call) {
  call.ui.post([](Scene& scene) { scene.wants_to_quit = true; });
}

constexpr BuiltinCommand kGeneralCommands[] = {
    {"help", "List the commands and keys", show_help},
    {"hotkeys", "List the keys", show_keys},
    {"quit", "Leave piso", quit_session},
};

/// pi's, which would otherwise go to the model as a prompt.
constexpr std::pair<std::string_view, std::string_view> kAbsentCommands[] = {
    {"import", "start piso with --fork FILE"}, {"share", "/export writes a page"},
    {"llama", "/login adds a local server"},   {"changelog", "/help lists what it has"},
    {"bug", "/help lists what it has"},
};

std::vector<BuiltinCommand> builtin_commands() {
  std::vector<BuiltinCommand> all;
  for (const auto group : {model_commands(), login_commands(), session_commands(), settings_commands(),
                           std::span<const BuiltinCommand>(kGeneralCommands)}) {
    all.insert(all.end(), group.begin(), group.end());
  }
  return all;
}

void run_shell_command(Runtime& runtime, TerminalUi& ui, std::string_view typed, const std::stop_token& stop) {
  const bool is_private = typed.starts_with("!!");
  const std::string command(trim(typed.substr(is_private ? 2 : 1)));
  if (command.empty()) throw Error("a command must follow the !");
  const auto card = ToolCard::of_user(command, is_private);
  ui.post([card](Scene& scene) { scene.transcript.add(card); });
  const auto on_output = [&](std::string_view text) {
    ui.post([card, text = std::string(text)](Scene&) { card->add_output(text); });
  };
  BashExecution run;
  try {
    run = runtime.run_bash(command, is_private, on_output, stop);
  } catch (const Error& error) {
    run = {.output = error.what(), .exit_code = 1};
  }
  ui.post([card, run](Scene&) { card->finish(run); });
}

/// False if it is none of piso's own.
bool run_slash_command(Runtime& runtime, TerminalUi& ui, std::string_view typed, const std::stop_token& stop) {
  const auto [name, arguments] = SlashCommand(typed);
  const RuntimeCommand* const shared = find_runtime_command(name);
  for (const BuiltinCommand& command : builtin_commands()) {
    if (command.name != name || (shared != nullptr && !arguments.empty())) continue;
    command.run({runtime, ui, arguments, stop});
    return true;
  }
  if (shared != nullptr) {
    shared->run(runtime, arguments);
    return true;
  }
  if (std::ranges::count(runtime.commands(), name, &CommandInfo::name) > 0) return false;
  for (const auto& [absent, advice] : kAbsentCommands) {
    if (absent == name) throw Error("piso has no /{}: {}", name, advice);
  }
  return false;
}

}  // namespace

void CommandCall::print(Definitions table) const {
  const ItemPtr item = drawn_item([table = std::move(table)](Look look) { return define(table, look.width); });
  ui.post([item](Scene& scene) { scene.transcript.add(item); });
}

std::vector<CommandInfo> all_commands(const Runtime& runtime) {
  std::vector<CommandInfo> commands;
  for (const RuntimeCommand& shared : runtime_commands()) {
    commands.push_back({std::string(shared.name), std::string(shared.description)});
  }
  for (const BuiltinCommand& own : builtin_commands()) {
    if (find_runtime_command(own.name) != nullptr) continue;
    commands.push_back({std::string(own.name), std::string(own.description)});
  }
  for (CommandInfo& other : runtime.commands()) {
    if (std::ranges::count(commands, other.name, &CommandInfo::name) == 0) commands.push_back(std::move(other));
  }
  return commands;
}

void refuse_mistyped_command(const Runtime& runtime, std::string_view text) {
  if (!text.starts_with('/')) return;
  const auto [name, arguments] = SlashCommand(text);
  const std::string typed = '/' + name;
  if (name.empty() || contains(name, "/") || is_present(typed)) return;  // A prompt may begin with a path.

  std::vector<std::string> known;
  for (const CommandInfo& command : all_commands(runtime)) known.push_back('/' + command.name);
  if (std::ranges::count(known, typed) > 0) return;
  if (runtime.extensions().is_turned_off(name)) {
    throw Error(
        "The plugin {0} is off. To use it, run `piso plugin enable {0}`, and start piso without --no-extensions.",
        name);
  }
  std::optional<std::string> meant = nearest_spelling(typed, known);
  const auto longer =
      std::ranges::find_if(known, [&](const std::string& command) { return command.starts_with(typed); });
  if (!meant && longer != known.end()) meant = *longer;
  if (!meant && !arguments.empty()) return;
  throw Error("There is no command {}. {} Enter again sends the text to the model as it is.", one_line(typed, 80),
              meant ? "Did you mean " + *meant + '?' : "/help lists them.");
}

void run_typed(Runtime& runtime, TerminalUi& ui, Prompt prompt, const std::stop_token& stop) {
  const MarkedText typed = prompt.text;
  const std::string& text = typed.str();
  if (text.starts_with('!')) return run_shell_command(runtime, ui, text, stop);
  if (text.starts_with('/') && run_slash_command(runtime, ui, text, stop)) return;
  try {
    // Esc may have come while the plugins were looking at the input.
    if (runtime.submit(std::move(prompt), stop) == Disposition::Started && stop.stop_requested()) runtime.abort();
  } catch (const Error&) {
    ui.post([typed](Scene& scene) { scene.composer.give_back(typed); });
    throw;
  }
}

}  // namespace piso::terminal
