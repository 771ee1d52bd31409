// Fitting lines to a width.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/ui.hpp"
#include "frontends/terminal/text/cells.hpp"
#include "frontends/terminal/text/line.hpp"

namespace piso::terminal {

/// At least one row.
Lines wrap(const Line& line, int width, Breaks breaks = Breaks::BetweenWords);
/// The later rows are indented as far as the line's first `margin_bytes` reach, unless that would leave little room.
Lines wrap_behind(const Line& line, std::size_t margin_bytes, int width, Breaks breaks = Breaks::BetweenWords);
/// Breaks the lines that are too wide where a terminal would.
Lines wrap_at_edge(const Lines& lines, int width);
/// Text with line breaks, in one style.
Lines wrap_text(std::string_view text, const Style& style, int width);

/// These end, or start, with an ellipsis where they cut.
Line clip(const Line& line, int width);
Line clip_start(const Line& line, int width);

/// Both ends of a row. `right` gives way where there is no room.
Line spread(const Line& left, const Line& right, int width);
/// As many of the parts as fit, with dots between them.
Line dotted(const std::vector<std::string>& parts, const Style& style, int width);

/// A horizontal line, with an optional label near its start.
Line rule(int width, const Line& label = {}, const Style& style = kBorder);
std::string repeat(std::string_view text, int count);

/// Puts `first` before the first row and `rest` before the others.
Lines hang(Lines lines, const Line& first, const Line& rest);
/// Wraps `text` behind a marker, which stands alone in the margin.
Lines marked(const Line& marker, std::string_view text, const Style& style, int width);

/// Terms and their descriptions: side by side, or one under the other where that is too narrow.
using Definitions = std::vector<std::pair<std::string, std::string>>;
Lines define(const Definitions& definitions, int width);

void keep_last(Lines& lines, int count);

Line from_styled(const StyledLine& spans);
/// A plugin's lines, wrapped so that each keeps its indentation.
Lines from_styled(const StyledLines& styled, int width);

}  // namespace piso::terminal
