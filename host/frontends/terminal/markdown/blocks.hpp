#pragma once

#include <string_view>

#include "frontends/terminal/markdown/highlighter.hpp"
#include "frontends/terminal/text/line.hpp"

namespace piso::terminal {

/// Whole Markdown blocks, parsed by md4c. HTML stays text, and a line break in the source is one on the screen.
/// A line of code is one row, however wide, and has no margin: it must be copied as it was written.
Lines render_blocks(std::string_view markdown, const Style& base, int width);

/// The row above or below a block of code.
Line fence_row(std::string_view language, int width);

}  // namespace piso::terminal
