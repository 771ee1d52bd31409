#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/resources.hpp"

namespace piso {

/// The templates among `places`, which are files or folders of them. Of two with one name the first wins.
std::vector<PromptTemplate> load_templates(const std::vector<Path>& places, const PathRules& rules, const Warn& warn);

/// Words, or quoted phrases. A quote inside a word, or one that is never closed, is plain text.
std::vector<MarkedText> split_template_arguments(const MarkedText& typed);

/// Replaces `$1`, `$@`, `$ARGUMENTS`, `${1:-default}`, `${@:-default}`, `${@:N}` and `${@:N:L}`, in a single pass.
MarkedText fill_template(std::string_view body, const std::vector<MarkedText>& arguments);

}  // namespace piso
