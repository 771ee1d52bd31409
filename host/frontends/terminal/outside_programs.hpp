// The other programs that help to write a prompt.
#pragma once

#include <stop_token>
#include <string>

#include "base/files.hpp"

namespace piso::terminal {

/// Lets the user change `text` in `editor`, a shell command, or else in $VISUAL or $EDITOR. It needs the terminal.
std::string edit_outside(const std::string& text, std::string editor);

/// Saves the clipboard's image in a temporary file.
Path save_clipboard_image(const std::stop_token& stop);

}  // namespace piso::terminal
