#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace piso {

struct LineDiff {
  /// In pi's form: `-12 old`, `+12 new`, ` 13 context`, and `    ...` where lines are left out.
  std::string text;
  std::size_t first_changed_line = 0;  ///< In the new text, from 1.
};

/// For display: very long lines and a very long diff are cut.
LineDiff diff_lines(std::string_view before, std::string_view after);

}  // namespace piso
