#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/warn.hpp"
#include "config/agent_dir.hpp"
#include "core/ui.hpp"

namespace piso::terminal {

/// Where an action's keys count. `OneList` is a particular list, such as that of the sessions.
enum class KeyScope { App, Editor, List, OneList, Pager };

/// The keys of pi's actions, such as `app.model.select`: the usual ones, unless keybindings.json gives others.
class Keymap {
 public:
  using Keys = std::vector<std::string>;

  /// A file that cannot be used gives a warning and the usual keys.
  static Keymap load(const AgentDir& agent_dir, const Warn& warn);

  /// A key that the user has given to one action no longer does what it usually does in the same place.
  bool does(const KeyPress& key, std::string_view action) const;
  /// The action's first key as it is written for people, such as `Ctrl+S`. Empty if it has none.
  std::string label(std::string_view action) const;

  // Editors and dialogs know only the usual keys. These give the usual key with the same meaning, or a nameless one.
  // An action that has no usual key goes by its id.
  KeyPress for_editor(const KeyPress& key) const;
  KeyPress for_menu(const KeyPress& key) const;  ///< For the editor while its completions are shown.
  KeyPress for_dialog(const KeyPress& key) const;

  /// By action.
  const std::map<std::string, Keys, std::less<>>& changes() const { return changes_; }

 private:
  bool is_given(const KeyPress& key, std::string_view action) const;
  /// Whether the user has given the key a new meaning in a scope that `counts`.
  bool is_taken(const KeyPress& key, const std::function<bool(KeyScope)>& counts) const;
  KeyPress translate(const KeyPress& key, KeyScope scope) const;

  std::map<std::string, Keys, std::less<>> changes_;
};

}  // namespace piso::terminal
