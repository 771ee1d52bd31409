#pragma once

#include <string_view>

#include "core/ui.hpp"
#include "frontends/terminal/text/layout.hpp"
#include "frontends/terminal/tty/screen.hpp"

namespace piso::terminal {

/// Takes the editor's place until it is answered. Called on the thread that draws.
class Dialog {
 public:
  virtual ~Dialog() = default;

  virtual View view(Size size) = 0;
  /// Returns false when the dialog is finished. Ctrl+C dismisses every dialog, and is not passed on.
  virtual bool handle_key(const KeyPress& key) = 0;
  /// The keymap's actions that it has besides the usual ones, each with a few words on its effect, or none to keep it
  /// out of the hints. Their keys reach handle_key() under the action's id.
  virtual Definitions actions() const { return {}; }
};

/// The first line in bold, the others plain; cut where it would leave no room for the answer.
inline Lines dialog_title(std::string_view title, Size size) {
  const std::size_t end = title.find('\n');
  Lines rows = wrap_text(title.substr(0, end), kBold, size.columns);
  if (end != std::string_view::npos) append(rows, wrap_text(title.substr(end + 1), {}, size.columns));
  const int room = std::max(size.rows - 6, 2);
  if (std::ssize(rows) > room) {
    const std::size_t hidden = rows.size() - room + 1;
    rows.resize(room - 1);
    rows.emplace_back("… " + std::to_string(hidden) + " more lines do not fit", Style{Ink::Warning});
  }
  return rows;
}

}  // namespace piso::terminal
