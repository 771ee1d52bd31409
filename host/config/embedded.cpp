#include "config/embedded.hpp"

#include <utility>

namespace piso {

std::string_view embedded_file(std::string_view name) {
  static constexpr std::pair<std::string_view, std::string_view> kFiles[] = {
#include "embedded/index.inc"
  };
  for (const auto& [file, text] : kFiles) {
    if (file == name) return text;
  }
  return {};
}

}  // namespace piso
