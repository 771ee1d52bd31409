#pragma once

#include <set>
#include <string>
#include <vector>

#include "frontends/terminal/text/menu.hpp"
#include "session/session.hpp"

namespace piso::terminal {

enum class TreeFilter { Default, NoTools, UserOnly, LabeledOnly, All };

struct TreeLook {
  TreeFilter filter = TreeFilter::Default;
  bool shows_label_times = false;
  std::set<std::string> folded;  ///< The entries whose descendants are hidden.
};

struct TreeRow {
  MenuItem item;
  std::string entry_id;
  bool starts_branch = false;
  bool is_current = false;  ///< Whether it is the last row of the current branch.
};

/// A row for each place where the conversation can go on, with its branches drawn.
std::vector<TreeRow> tree_rows(const std::vector<Entry>& entries, const std::string& leaf_id, const TreeLook& look);

}  // namespace piso::terminal
