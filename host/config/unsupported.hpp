#pragma once

#include <string>
#include <string_view>

namespace piso {

/// For a provider or a format that pi has and piso lacks, says so and names the way round. Empty for any other name.
std::string why_unsupported(std::string_view name);

}  // namespace piso
