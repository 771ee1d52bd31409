#include "frontends/terminal/text/menu.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "frontends/terminal/text/layout.hpp"

namespace piso::terminal {

Lines menu_rows(std::size_t count, std::size_t selected, int max_rows, int width,
                const std::function<MenuItem(std::size_t)>& item_at) {
  const std::size_t shown = std::min<std::size_t>(count, std::max(max_rows, 1));
  const std::size_t first = std::min(selected - std::min(selected, shown / 2), count - shown);
  std::vector<MenuItem> items;
  int label_width = 0;
  for (std::size_t index = first; index < first + shown; ++index) {
    items.push_back(item_at(index));
    label_width = std::max(label_width, display_width(items.back().label) + 2);
  }

  Lines rows;
  for (const MenuItem& item : items) {
    const bool is_selected = first + rows.size() == selected;
    Line row(is_selected ? "→ " : "  ", kAccent);
    row.add(item.label, is_selected ? kAccent : Style{});
    if (!item.detail.empty()) {
      const int column = std::min(label_width, std::max(width * 2 / 3, width - 2 - display_width(item.detail)));
      row = clip(row, column).pad_to(column + 2).add(item.detail, kMuted);
    }
    rows.push_back(clip(row, width));
  }
  if (shown < count) rows.emplace_back(fmt::format("  {}/{}", selected + 1, count), kMuted);
  return rows;
}

}  // namespace piso::terminal
