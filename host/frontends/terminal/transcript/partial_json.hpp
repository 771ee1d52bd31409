#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace piso::terminal {

/// The string values in the start of a JSON document, at any depth and in order, each with the latest key before it.
/// The last one may be unfinished.
std::vector<std::pair<std::string, std::string>> strings_so_far(std::string_view partial_json);

}  // namespace piso::terminal
