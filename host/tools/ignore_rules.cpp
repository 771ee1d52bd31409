#include "tools/ignore_rules.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace piso {

void IgnoreRules::add(std::string_view file_content, std::size_t depth) {
  for (std::string_view line : split(without_bom(file_content), '\n')) {
    while (line.ends_with('\r') || (line.ends_with(' ') && !line.ends_with("\\ "))) line.remove_suffix(1);
    if (line.starts_with('#')) continue;
    const bool negated = line.starts_with('!');
    if (negated) line.remove_prefix(1);
    const bool folders_only = line.ends_with('/');
    if (folders_only) line.remove_suffix(1);
    if (line.empty()) continue;
    rules_.push_back({Glob(std::string(contains(line, "/") ? "" : "**/").append(line)), depth, negated, folders_only});
  }
}

void IgnoreRules::leave(std::size_t depth) {
  while (!rules_.empty() && rules_.back().depth >= depth) rules_.pop_back();
}

bool IgnoreRules::ignores(const PathParts& path, bool is_folder) const {
  const auto decisive = std::find_if(rules_.rbegin(), rules_.rend(), [&](const Rule& rule) {
    return (is_folder || !rule.folders_only) && rule.glob.matches(path, rule.depth);
  });
  return decisive != rules_.rend() && !decisive->negated;
}

}  // namespace piso
