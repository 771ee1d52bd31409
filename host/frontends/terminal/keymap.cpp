#include "frontends/terminal/keymap.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "config/json_file.hpp"
#include "frontends/terminal/tty/key_decoder.hpp"

namespace piso::terminal {
namespace {

struct Action {
  std::string_view id;
  std::string_view usual_keys;  ///< Separated by spaces.

  bool usually_has(const KeyPress& key) const { return std::ranges::count(split(usual_keys, ' '), key.name) > 0; }
  /// The part of the screen that it belongs to: `app`, `list` or `editor`.
  std::string_view group() const {
    return id.starts_with("app.") ? "app" : id.starts_with("tui.select.") ? "list" : "editor";
  }
};

constexpr Action kActions[] = {
    {"tui.editor.cursorUp", "up"},
    {"tui.editor.cursorDown", "down"},
    {"tui.editor.cursorLeft", "left ctrl+b"},
    {"tui.editor.cursorRight", "right ctrl+f"},
    {"tui.editor.cursorWordLeft", "alt+left ctrl+left alt+b"},
    {"tui.editor.cursorWordRight", "alt+right ctrl+right alt+f"},
    {"tui.editor.cursorLineStart", "home ctrl+a"},
    {"tui.editor.cursorLineEnd", "end ctrl+e"},
    {"tui.editor.pageUp", "pageUp"},
    {"tui.editor.pageDown", "pageDown"},
    {"tui.editor.deleteCharBackward", "backspace shift+backspace"},
    {"tui.editor.deleteCharForward", "delete ctrl+d"},
    {"tui.editor.deleteWordBackward", "ctrl+w alt+backspace"},
    {"tui.editor.deleteWordForward", "alt+d alt+delete"},
    {"tui.editor.deleteToLineStart", "ctrl+u"},
    {"tui.editor.deleteToLineEnd", "ctrl+k"},
    {"tui.editor.yank", "ctrl+y"},
    {"tui.editor.undo", "ctrl+-"},
    {"tui.input.newLine", "shift+enter ctrl+j"},
    {"tui.input.submit", "enter"},
    {"tui.input.tab", "tab"},
    {"tui.select.up", "up"},
    {"tui.select.down", "down"},
    {"tui.select.pageUp", "pageUp"},
    {"tui.select.pageDown", "pageDown"},
    {"tui.select.confirm", "enter"},
    {"tui.select.cancel", "escape"},
    {"app.interrupt", "escape"},
    {"app.clear", "ctrl+c"},
    {"app.exit", "ctrl+d"},
    {"app.suspend", "ctrl+z"},
    {"app.editor.external", "ctrl+g"},
    {"app.clipboard.pasteImage", "ctrl+v"},
    {"app.model.select", "ctrl+l"},
    {"app.model.cycleForward", "ctrl+p"},
    {"app.model.cycleBackward", "ctrl+shift+p"},
    {"app.thinking.cycle", "shift+tab"},
    {"app.thinking.toggle", "ctrl+t"},
    {"app.tools.expand", "ctrl+o"},
    {"app.message.copy", "ctrl+x"},
    {"app.message.followUp", "alt+enter"},
    {"app.message.dequeue", "alt+up"},
    {"app.session.new", ""},
    {"app.session.tree", ""},
    {"app.session.fork", ""},
    {"app.session.resume", ""},
};

Json keymap_schema() {
  const Json keys{{"type", {"string", "array"}}, {"items", {{"type", "string"}}}};
  Json schema;
  for (const Action& action : kActions) schema["properties"][std::string(action.id)] = keys;
  schema["properties"]["app.session.rename"] = keys;  // Only pi has it, and it would pass for a slip.
  return schema;
}

}  // namespace

Keymap Keymap::load(const AgentDir& agent_dir, const Warn& warn) try {
  const Json file = read_config_file(agent_dir / "keybindings.json", keymap_schema(), warn);
  Keymap keymap;
  for (const Action& action : kActions) {
    const Json& given = field(file, action.id);
    if (given.is_null()) continue;
    Keys& keys = keymap.changes_[std::string(action.id)];
    for (const std::string& key : strings_of(given.is_array() ? given : Json::array({given})))
      keys.push_back(normalize_key(key));
  }
  return keymap;
} catch (const Error& error) {
  warn(fmt::format("{}; using the usual keys", error.what()));
  return {};
}

bool Keymap::does(const KeyPress& key, std::string_view action) const {
  if (const auto changed = changes_.find(action); changed != changes_.end())
    return std::ranges::count(changed->second, key.name) > 0;
  const auto* usual = std::ranges::find(kActions, action, &Action::id);
  return usual != std::end(kActions) && usual->usually_has(key);
}

KeyPress Keymap::for_editor(const KeyPress& key) const {
  const auto is_taken_by = [&](const Action& action) {
    return action.group() == "app" && changes_.contains(action.id) && !action.usually_has(key) && does(key, action.id);
  };
  return std::ranges::any_of(kActions, is_taken_by) ? KeyPress() : translate(key, "editor");
}

KeyPress Keymap::for_dialog(const KeyPress& key) const {
  const auto is_for_list = [&](const Action& action) {
    return action.group() == "list" && (action.usually_has(key) || does(key, action.id));
  };
  return translate(key, std::ranges::any_of(kActions, is_for_list) ? "list" : "editor");
}

KeyPress Keymap::translate(const KeyPress& key, std::string_view group) const {
  bool has_lost_meaning = false;
  for (const Action& action : kActions) {
    if (action.group() != group || !changes_.contains(action.id)) continue;
    if (does(key, action.id)) return {std::string(split(action.usual_keys, ' ').front())};
    has_lost_meaning = has_lost_meaning || action.usually_has(key);
  }
  return has_lost_meaning ? KeyPress() : key;
}

}  // namespace piso::terminal
