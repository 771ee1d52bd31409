// The other programs that the terminal calls on: an editor and the tools of the clipboard.
#pragma once

#include <stop_token>
#include <string>
#include <string_view>

#include "base/files.hpp"

namespace piso::terminal {

/// Lets the user change `text` in `editor`, a shell command, or else in $VISUAL or $EDITOR. It needs the terminal.
std::string edit_outside(const std::string& text, std::string editor);

/// Saves the clipboard's image in a temporary file.
Path save_clipboard_image(const std::stop_token& stop);

struct ClipboardOutcome {
  bool is_copied = false;
  std::string report;  ///< The start of a sentence for the user.
};

/// Tries the tools of the desktop that piso runs on.
ClipboardOutcome copy_with_clipboard_tool(std::string_view text);

}  // namespace piso::terminal
