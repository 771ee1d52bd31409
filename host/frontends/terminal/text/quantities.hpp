// Numbers and paths in the short forms that the screen uses.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/clock.hpp"
#include "base/files.hpp"

namespace piso::terminal {

/// 950, 1.2k, 128k, 1.0M
std::string short_count(std::int64_t count);
/// 8s, 2m 05s, 1h 10m
std::string short_duration(Millis duration);
/// now, 5m, 3h, 12d
std::string short_age(Millis age);
/// 1 line, 2 lines
std::string plural(std::size_t count, std::string_view noun);
/// With `~` for the home folder.
std::string short_path(const Path& path);

}  // namespace piso::terminal
