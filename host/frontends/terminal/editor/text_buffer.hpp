#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/marked_text.hpp"

namespace piso::terminal {

/// Text with a caret and a history of changes. It moves by atoms: a grapheme cluster, or the marker of a folded paste.
class TextBuffer {
 public:
  const std::string& shown() const { return now_.text.str(); }
  /// With the pastes unfolded.
  MarkedText content() const { return unfold(now_.text); }
  std::string text() const { return content().str(); }
  MarkedText unfold(const MarkedText& folded) const;
  std::size_t caret() const { return now_.caret; }

  // Places, as seen from the caret.
  std::size_t previous_atom() const;
  std::size_t next_atom() const;
  std::size_t previous_word() const;
  std::size_t next_word() const;
  std::size_t line_start() const;
  std::size_t line_end() const;

  void move_to(std::size_t place);
  /// One undo takes back a whole typed word.
  void type(std::string_view text);
  /// Puts `text` in the place of what lies between the caret and `place`, which it returns.
  MarkedText replace_to(std::size_t place, const MarkedText& text = {});
  void assign(const MarkedText& text);
  /// Inserts the text with the origins that it has. A long one is shown as one marker.
  void paste(const MarkedText& text);
  void undo();
  /// Also forgets the changes and the pastes.
  void reset() { *this = {}; }

 private:
  struct Snapshot {
    MarkedText text;
    std::size_t caret = 0;
  };

  std::size_t atom_before(std::size_t place) const;
  std::size_t atom_after(std::size_t place) const;
  bool is_word_at(std::size_t place) const;

  Snapshot now_;
  std::vector<Snapshot> past_;
  bool is_in_word_ = false;
  std::map<std::string, MarkedText> pastes_;  ///< By marker.
};

}  // namespace piso::terminal
