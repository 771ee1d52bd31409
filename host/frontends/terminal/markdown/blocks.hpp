#pragma once

#include <string_view>

#include "frontends/terminal/markdown/highlighter.hpp"
#include "frontends/terminal/text/line.hpp"

namespace piso::terminal {

/// Whole Markdown blocks, parsed by md4c. HTML stays text, and a line break in the source is one on the screen.
Lines render_blocks(std::string_view markdown, const Style& base, int width);

/// The rows of one line of a code block.
Lines render_code_line(Highlighter& highlighter, std::string_view code, int width);

}  // namespace piso::terminal
