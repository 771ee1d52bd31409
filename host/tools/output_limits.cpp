#include "tools/output_limits.hpp"

#include <fmt/core.h>

#include "base/json.hpp"

namespace piso {

Json Truncation::to_json() const {
  return {{"truncated", true},           {"truncatedBy", shown_lines == kMaxOutputLines ? "lines" : "bytes"},
          {"totalLines", total_lines},   {"totalBytes", total_bytes},
          {"outputLines", shown_lines},  {"outputBytes", shown_bytes},
          {"maxLines", kMaxOutputLines}, {"maxBytes", kMaxOutputBytes}};
}

std::string format_size(std::size_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  const double kib = static_cast<double>(bytes) / 1024;
  return kib < 1024 ? fmt::format("{:.1f} KiB", kib) : fmt::format("{:.1f} MiB", kib / 1024);
}

std::string with_notice(std::string text, std::string_view notice) {
  if (!text.empty()) text += text.ends_with('\n') ? "\n" : "\n\n";
  return text.append("[").append(notice).append("]");
}

}  // namespace piso
