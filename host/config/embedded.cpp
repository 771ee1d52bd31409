#include "config/embedded.hpp"

#include <utility>

namespace piso {

std::string_view embedded_file(std::string_view name) {
  // Each text has the suffix `sv`, as Clang gives up on measuring one so long while it compiles.
  using namespace std::string_view_literals;
  static constexpr std::pair<std::string_view, std::string_view> kFiles[] = {
#include "embedded/index.inc"
  };
  for (const auto& [file, text] : kFiles) {
    if (file == name) return text;
  }
  return {};
}

}  // namespace piso
