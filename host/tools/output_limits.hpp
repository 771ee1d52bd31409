// How much a tool may tell the model at once.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/json_fwd.hpp"

namespace piso {

inline constexpr std::size_t kMaxOutputLines = 2000;
inline constexpr std::size_t kMaxOutputBytes = 50 * 1024;

/// The part of a longer text that was shown.
struct Truncation {
  std::size_t total_lines = 0;
  std::size_t total_bytes = 0;
  std::size_t shown_lines = 0;
  std::size_t shown_bytes = 0;

  /// As `details.truncation` of pi's tool results.
  Json to_json() const;
};

/// `512 B`, `50.0 KiB`, `1.2 MiB`
std::string format_size(std::size_t bytes);

/// `text` with a remark for the model in brackets below it.
std::string with_notice(std::string text, std::string_view notice);

}  // namespace piso
