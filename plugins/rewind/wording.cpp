#include "wording.hpp"

#include <fmt/core.h>
#include <piso/text.hpp>

namespace rewinding {
namespace {

std::string shown_path(const std::string& path) { return piso::sdk::one_line(piso::sdk::sanitize_utf8(path), 200); }

std::string first_few(std::vector<std::string> items) {
  constexpr std::size_t kMaxNamed = 5;
  if (items.size() > kMaxNamed) {
    const std::size_t more = items.size() - kMaxNamed;
    items.resize(kMaxNamed);
    items.push_back(fmt::format("and {} more", more));
  }
  return piso::sdk::join(items, ", ");
}

}  // namespace

std::string describe_files(const std::vector<Difference>& differences) {
  std::vector<std::string> paths;
  for (const Difference& difference : differences) {
    if (difference.concerns_a_file()) paths.push_back(shown_path(difference.path));
  }
  if (paths.empty()) return differences.empty() ? "no files" : "only folders";
  return fmt::format("{} {}: {}", paths.size(), paths.size() == 1 ? "file" : "files", first_few(paths));
}

std::string describe_omissions(const std::vector<Omission>& omissions) {
  std::vector<std::string> items;
  for (const Omission& omission : omissions) {
    items.push_back(fmt::format("{} ({})", shown_path(omission.path), omission.reason));
  }
  return first_few(items);
}

}  // namespace rewinding
