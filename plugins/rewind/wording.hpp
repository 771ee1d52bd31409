#pragma once

#include <string>
#include <vector>

#include "store/restorer.hpp"

namespace rewinding {

/// Such as "3 files: a.c, b.c, c.h".
std::string describe_files(const std::vector<Difference>& differences);

/// Each path with its reason, up to a handful.
std::string describe_omissions(const std::vector<Omission>& omissions);

}  // namespace rewinding
