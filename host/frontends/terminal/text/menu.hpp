#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "frontends/terminal/text/line.hpp"

namespace piso::terminal {

struct MenuItem {
  std::string label;
  std::string detail{};
};

/// At most `max_rows` of `count` items around the selected one, and a row with its number if that is not all.
Lines menu_rows(std::size_t count, std::size_t selected, int max_rows, int width,
                const std::function<MenuItem(std::size_t)>& item_at);

}  // namespace piso::terminal
