#pragma once

#include <string_view>

namespace piso::terminal {

/// As much of a language as colouring needs. Lists are separated by spaces.
struct Language {
  std::string_view names;  ///< As code fences and file extensions have them.
  std::string_view line_comment;
  bool has_block_comments;      ///< In C's style.
  std::string_view quotes;      ///< Of strings that end with their line.
  std::string_view long_quote;  ///< Of strings that may span lines.
  std::string_view keywords;

  bool is_keyword(std::string_view word) const;
};

/// Null for a language that has no rules.
const Language* find_language(std::string_view name);

}  // namespace piso::terminal
