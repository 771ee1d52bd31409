// The only two ways in which a session's text gets into a page.
#pragma once

#include <string>
#include <string_view>

namespace piso::html {

/// Safe between tags and in a quoted attribute.
std::string escape(std::string_view text);

/// Markdown's structure and emphasis. HTML in it is shown as it is written, and links and images as their addresses.
std::string render_markdown(std::string_view text);

}  // namespace piso::html
