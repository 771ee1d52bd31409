#pragma once

#include <string>
#include <vector>

#include "frontends/terminal/text/menu.hpp"
#include "session/session.hpp"

namespace piso::terminal {

struct TreeRows {
  std::vector<MenuItem> items;
  std::vector<std::string> entry_ids;
  std::size_t current = 0;  ///< The last row of the current branch.
};

/// A row for each place where the conversation can go on, with its branches drawn.
TreeRows tree_rows(const Session& session);

}  // namespace piso::terminal
