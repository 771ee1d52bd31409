#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace piso {

/// Plain texts of which every match of a valid PCRE2 pattern holds at least one: `\w+_id|main\(` gives `_id` and
/// `main(`. They can be searched for many times faster than the pattern. Empty if there are none, and for any syntax
/// that this does not know.
std::vector<std::string> required_texts(std::string_view pattern);

}  // namespace piso
