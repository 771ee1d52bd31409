#include "frontends/terminal/text/quantities.hpp"

#include <fmt/core.h>

namespace piso::terminal {

std::string short_count(std::int64_t count) {
  const auto value = static_cast<double>(count);
  if (count < 1000) return std::to_string(count);
  if (count < 9950) return fmt::format("{:.1f}k", value / 1e3);
  if (count < 999'500) return fmt::format("{:.0f}k", value / 1e3);
  return fmt::format("{:.1f}M", value / 1e6);
}

std::string short_duration(Millis duration) {
  const auto seconds = duration.count() / 1000;
  if (seconds < 60) return fmt::format("{}s", seconds);
  if (seconds < 3600) return fmt::format("{}m {:02}s", seconds / 60, seconds % 60);
  return fmt::format("{}h {:02}m", seconds / 3600, seconds / 60 % 60);
}

std::string short_age(Millis age) {
  const auto minutes = age.count() / 60'000;
  if (minutes < 1) return "now";
  if (minutes < 60) return fmt::format("{}m", minutes);
  return minutes < 24 * 60 ? fmt::format("{}h", minutes / 60) : fmt::format("{}d", minutes / (24 * 60));
}

std::string plural(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string short_path(const Path& path) {
  const std::string home = environment_variable("HOME");
  const bool is_inside = home.size() > 1 && (path.native() + '/').starts_with(home + '/');
  return is_inside ? '~' + path.native().substr(home.size()) : path.native();
}

}  // namespace piso::terminal
