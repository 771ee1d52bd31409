#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace piso {

struct Replacement {
  std::string old_text;
  std::string new_text;
};

/// `text` with all the replacements made; every byte outside their matches stays as it is.
///
/// Each old text must match in one place of the original, and no two may overlap, or an Error says what to change.
/// LF matches CRLF, and new lines end as their neighbours do. Only where nothing matches so, plain quotes, hyphens and
/// spaces match their typographic forms, and blanks at the ends of lines are overlooked.
std::string apply_replacements(std::string_view text, const std::vector<Replacement>& replacements);

}  // namespace piso
