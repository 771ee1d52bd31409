#pragma once

#include <string_view>

#include "frontends/terminal/markdown/languages.hpp"
#include "frontends/terminal/text/line.hpp"

namespace piso::terminal {

/// Colours code a line at a time, so that it can follow a stream. A copy goes on from the same place.
class Highlighter {
 public:
  /// By a fence's name for the language, or a file's extension.
  explicit Highlighter(std::string_view language);

  Line next_line(std::string_view code);

 private:
  struct Token {
    std::size_t length;
    Ink ink;
  };

  Token next_token(std::string_view rest, bool after_blank);
  Token until_closed(std::string_view rest, std::size_t from);

  const Language* language_;
  bool is_diff_;
  std::string_view closer_;  ///< Of the comment or string that is open.
};

/// Added lines green, removed ones red.
Line diff_line(std::string_view text);

}  // namespace piso::terminal
