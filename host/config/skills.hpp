#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/resources.hpp"

namespace piso {

/// The skills in and below `places`, which are files or folders. Of two with one name the first wins.
std::vector<Skill> load_skills(const std::vector<Path>& places, const PathRules& rules, const Warn& warn);

/// The message for `/skill:name arguments`, from the file as it is now. Throws an Error if it cannot be read.
MarkedText invoke_skill(const Skill& skill, const MarkedText& arguments);

}  // namespace piso
