#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/warn.hpp"
#include "config/agent_dir.hpp"
#include "core/ui.hpp"

namespace piso::terminal {

/// The keys of pi's actions, such as `app.model.select`: the usual ones, unless keybindings.json gives others.
class Keymap {
 public:
  using Keys = std::vector<std::string>;

  /// A file that cannot be used gives a warning and the usual keys.
  static Keymap load(const AgentDir& agent_dir, const Warn& warn);

  bool does(const KeyPress& key, std::string_view action) const;

  // Editors and dialogs know only the usual keys. These give the usual key with the same meaning, or a nameless one.
  KeyPress for_editor(const KeyPress& key) const;
  KeyPress for_dialog(const KeyPress& key) const;

  /// By action.
  const std::map<std::string, Keys, std::less<>>& changes() const { return changes_; }

 private:
  KeyPress translate(const KeyPress& key, std::string_view group) const;

  std::map<std::string, Keys, std::less<>> changes_;
};

}  // namespace piso::terminal
