// The names that an enum's values have outside the program. Each enum keeps its table beside it.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace piso {

template <typename Enum, std::size_t Count>
struct EnumNames {
  std::array<std::pair<Enum, std::string_view>, Count> entries;

  constexpr std::string_view name_of(Enum value) const {
    for (const auto& [known, name] : entries) {
      if (known == value) return name;
    }
    return {};
  }

  constexpr std::optional<Enum> find(std::string_view wanted) const {
    for (const auto& [value, name] : entries) {
      if (name == wanted) return value;
    }
    return std::nullopt;
  }

  std::vector<std::string> all() const {
    std::vector<std::string> names;
    for (const auto& [value, name] : entries) names.emplace_back(name);
    return names;
  }
};

/// `inline constexpr auto kColorNames = enum_names<Color>({{Color::Red, "red"}, {Color::Blue, "blue"}});`
template <typename Enum, std::size_t Count>
constexpr EnumNames<Enum, Count> enum_names(const std::pair<Enum, std::string_view> (&entries)[Count]) {
  return {std::to_array(entries)};
}

}  // namespace piso
