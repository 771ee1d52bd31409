#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace piso {

/// The word of `known` that `typed` was probably meant to be: a slip or two away, ignoring case, `_` and `-`.
std::optional<std::string> nearest_spelling(std::string_view typed, const std::vector<std::string>& known);

}  // namespace piso
