// kActions lists every action with its usual keys, and a Keymap stores only the user's changes. Editors and dialogs are
// written against the usual keys, so a key that the user has bound is translated into the usual key of its action.
#include "frontends/terminal/keymap.hpp"

#include <algorithm>
#include <cctype>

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
  KeyScope scope;

  bool usually_has(const KeyPress& key) const {
    return !key.name.empty() && std::ranges::count(split(usual_keys, ' '), key.name) > 0;
  }
  /// The key that editors and dialogs know it by.
  std::string stand_in() const { return std::string(usual_keys.empty() ? id : split(usual_keys, ' ').front()); }
};

constexpr Action kActions[] = {
    {"tui.editor.cursorUp", "up", KeyScope::Editor},
    {"tui.editor.cursorDown", "down", KeyScope::Editor},
    {"tui.editor.historyPrevious", "", KeyScope::Editor},
    {"tui.editor.historyNext", "", KeyScope::Editor},
    {"tui.editor.cursorLeft", "left ctrl+b", KeyScope::Editor},
    {"tui.editor.cursorRight", "right ctrl+f", KeyScope::Editor},
    {"tui.editor.cursorWordLeft", "alt+left ctrl+left alt+b", KeyScope::Editor},
    {"tui.editor.cursorWordRight", "alt+right ctrl+right alt+f", KeyScope::Editor},
    {"tui.editor.cursorLineStart", "home ctrl+a", KeyScope::Editor},
    {"tui.editor.cursorLineEnd", "end ctrl+e", KeyScope::Editor},
    {"tui.editor.jumpForward", "ctrl+]", KeyScope::Editor},
    {"tui.editor.jumpBackward", "ctrl+alt+]", KeyScope::Editor},
    {"tui.editor.pageUp", "pageUp ctrl+pageUp", KeyScope::Editor},
    {"tui.editor.pageDown", "pageDown ctrl+pageDown", KeyScope::Editor},
    {"tui.editor.deleteCharBackward", "backspace shift+backspace", KeyScope::Editor},
    {"tui.editor.deleteCharForward", "delete shift+delete ctrl+d", KeyScope::Editor},
    {"tui.editor.deleteWordBackward", "ctrl+w alt+backspace", KeyScope::Editor},
    {"tui.editor.deleteWordForward", "alt+d alt+delete", KeyScope::Editor},
    {"tui.editor.deleteToLineStart", "ctrl+u", KeyScope::Editor},
    {"tui.editor.deleteToLineEnd", "ctrl+k", KeyScope::Editor},
    {"tui.editor.yank", "ctrl+y", KeyScope::Editor},
    {"tui.editor.yankPop", "alt+y", KeyScope::Editor},
    {"tui.editor.undo", "ctrl+-", KeyScope::Editor},
    {"tui.input.newLine", "shift+enter ctrl+j", KeyScope::Editor},
    {"tui.input.submit", "enter", KeyScope::Editor},
    {"tui.input.tab", "tab", KeyScope::Editor},
    {"tui.select.up", "up", KeyScope::List},
    {"tui.select.down", "down", KeyScope::List},
    {"tui.select.pageUp", "pageUp", KeyScope::List},
    {"tui.select.pageDown", "pageDown", KeyScope::List},
    {"tui.select.confirm", "enter", KeyScope::List},
    {"tui.select.cancel", "escape", KeyScope::List},
    {"tui.altScreen.lineUp", "up k", KeyScope::Pager},
    {"tui.altScreen.lineDown", "down j", KeyScope::Pager},
    {"tui.altScreen.halfPageUp", "ctrl+u u", KeyScope::Pager},
    {"tui.altScreen.halfPageDown", "ctrl+d d", KeyScope::Pager},
    {"tui.altScreen.pageUp", "pageUp b ctrl+b", KeyScope::Pager},
    {"tui.altScreen.pageDown", "pageDown space ctrl+f", KeyScope::Pager},
    {"tui.altScreen.previousPrompt", "[ ctrl+up ctrl+shift+up", KeyScope::Pager},
    {"tui.altScreen.nextPrompt", "] ctrl+down ctrl+shift+down", KeyScope::Pager},
    {"tui.altScreen.top", "g home ctrl+home", KeyScope::Pager},
    {"tui.altScreen.bottom", "shift+g end ctrl+end", KeyScope::Pager},
    {"tui.altScreen.search", "/ ctrl+shift+f", KeyScope::Pager},
    {"tui.altScreen.searchNext", "n enter ctrl+g", KeyScope::Pager},
    {"tui.altScreen.searchPrevious", "shift+n shift+enter ctrl+shift+g", KeyScope::Pager},
    {"tui.altScreen.searchClose", "escape", KeyScope::Pager},
    {"app.interrupt", "escape", KeyScope::App},
    {"app.clear", "ctrl+c", KeyScope::App},
    {"app.exit", "ctrl+d", KeyScope::App},
    {"app.suspend", "ctrl+z", KeyScope::App},
    {"app.editor.external", "ctrl+g", KeyScope::App},
    {"app.clipboard.pasteImage", "ctrl+v", KeyScope::App},
    {"app.model.select", "ctrl+l", KeyScope::App},
    {"app.model.cycleForward", "ctrl+p", KeyScope::App},
    {"app.model.cycleBackward", "ctrl+shift+p", KeyScope::App},
    {"app.thinking.cycle", "shift+tab", KeyScope::App},
    {"app.thinking.toggle", "ctrl+t", KeyScope::App},
    {"app.tools.expand", "ctrl+o", KeyScope::App},
    {"app.message.copy", "ctrl+x", KeyScope::App},
    {"app.message.followUp", "alt+enter", KeyScope::App},
    {"app.message.dequeue", "alt+up", KeyScope::App},
    {"app.session.new", "", KeyScope::App},
    {"app.session.tree", "", KeyScope::App},
    {"app.session.fork", "", KeyScope::App},
    {"app.session.resume", "", KeyScope::App},
    {"app.session.toggleScope", "tab", KeyScope::OneList},
    {"app.session.togglePath", "ctrl+p", KeyScope::OneList},
    {"app.session.toggleSort", "ctrl+s", KeyScope::OneList},
    {"app.session.toggleNamedFilter", "ctrl+n", KeyScope::OneList},
    {"app.session.rename", "ctrl+r", KeyScope::OneList},
    {"app.session.delete", "ctrl+d", KeyScope::OneList},
    {"app.session.deleteNoninvasive", "ctrl+backspace", KeyScope::OneList},
    {"app.tree.foldOrUp", "ctrl+left alt+left", KeyScope::OneList},
    {"app.tree.unfoldOrDown", "ctrl+right alt+right", KeyScope::OneList},
    {"app.tree.editLabel", "shift+l", KeyScope::OneList},
    {"app.tree.toggleLabelTimestamp", "shift+t", KeyScope::OneList},
    {"app.tree.filter.default", "ctrl+d", KeyScope::OneList},
    {"app.tree.filter.noTools", "ctrl+t", KeyScope::OneList},
    {"app.tree.filter.userOnly", "ctrl+u", KeyScope::OneList},
    {"app.tree.filter.labeledOnly", "ctrl+l", KeyScope::OneList},
    {"app.tree.filter.all", "ctrl+a", KeyScope::OneList},
    {"app.tree.filter.cycleForward", "ctrl+o", KeyScope::OneList},
    {"app.tree.filter.cycleBackward", "ctrl+shift+o", KeyScope::OneList},
    {"app.thinking.save", "ctrl+s", KeyScope::OneList},
    {"app.models.save", "ctrl+s", KeyScope::OneList},
    {"app.models.enableAll", "ctrl+a", KeyScope::OneList},
    {"app.models.clearAll", "ctrl+x", KeyScope::OneList},
    {"app.models.toggleProvider", "ctrl+p", KeyScope::OneList},
    {"app.models.reorderUp", "alt+up", KeyScope::OneList},
    {"app.models.reorderDown", "alt+down", KeyScope::OneList},
};

/// Whether one key could be meant for either.
bool are_rivals(KeyScope a, KeyScope b) {
  const auto are = [&](KeyScope one, KeyScope other) { return (a == one && b == other) || (a == other && b == one); };
  return a == b || are(KeyScope::App, KeyScope::Editor) || are(KeyScope::List, KeyScope::OneList);
}

Json keymap_schema() {
  const Json keys{{"type", {"string", "array"}}, {"items", {{"type", "string"}}}};
  Json schema;
  for (const Action& action : kActions) schema["properties"][std::string(action.id)] = keys;
  schema["properties"]["tui.input.copy"] = keys;  // It copies pi's selection. Here the terminal does that.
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
    for (const std::string& key : strings_of(given.is_array() ? given : Json::array({given}))) {
      keys.push_back(normalize_key(key));
    }
  }
  return keymap;
} catch (const Error& error) {
  warn(fmt::format("{}; using the usual keys", error.what()));
  return {};
}

bool Keymap::is_given(const KeyPress& key, std::string_view action) const {
  const auto changed = changes_.find(action);
  return changed != changes_.end() && std::ranges::count(changed->second, key.name) > 0;
}

bool Keymap::is_taken(const KeyPress& key, const std::function<bool(KeyScope)>& counts) const {
  return std::ranges::any_of(kActions, [&](const Action& action) {
    return counts(action.scope) && is_given(key, action.id) && !action.usually_has(key);
  });
}

bool Keymap::does(const KeyPress& key, std::string_view action) const {
  if (changes_.contains(action)) return is_given(key, action);
  const auto* usual = std::ranges::find(kActions, action, &Action::id);
  return usual != std::end(kActions) && usual->usually_has(key) &&
         !is_taken(key, [&](KeyScope scope) { return are_rivals(scope, usual->scope); });
}

std::string Keymap::label(std::string_view action) const {
  std::string name;
  if (const auto changed = changes_.find(action); changed != changes_.end()) {
    if (!changed->second.empty()) name = changed->second.front();
  } else if (const auto* usual = std::ranges::find(kActions, action, &Action::id); usual != std::end(kActions)) {
    if (does({usual->stand_in()}, action)) name = usual->stand_in();
  }
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (at == 0 || name[at - 1] == '+') {
      name[at] = static_cast<char>(std::toupper(static_cast<unsigned char>(name[at])));
    }
  }
  return name;
}

KeyPress Keymap::for_editor(const KeyPress& key) const {
  const bool is_for_app = is_taken(key, [](KeyScope scope) { return scope == KeyScope::App; });
  return is_for_app ? KeyPress() : translate(key, KeyScope::Editor);
}

KeyPress Keymap::for_menu(const KeyPress& key) const {
  const auto is_for_list = [&](const Action& action) {
    return action.scope == KeyScope::List && is_given(key, action.id);
  };
  return std::ranges::any_of(kActions, is_for_list) ? translate(key, KeyScope::List) : for_editor(key);
}

KeyPress Keymap::for_dialog(const KeyPress& key) const {
  const auto is_for_list = [&](const Action& action) {
    return action.scope == KeyScope::List && (action.usually_has(key) || is_given(key, action.id));
  };
  return translate(key, std::ranges::any_of(kActions, is_for_list) ? KeyScope::List : KeyScope::Editor);
}

KeyPress Keymap::translate(const KeyPress& key, KeyScope scope) const {
  bool has_lost_meaning = false;
  for (const Action& action : kActions) {
    if (action.scope != scope || !changes_.contains(action.id)) continue;
    if (is_given(key, action.id)) return {action.stand_in()};
    has_lost_meaning = has_lost_meaning || action.usually_has(key);
  }
  return has_lost_meaning ? KeyPress() : key;
}

}  // namespace piso::terminal
