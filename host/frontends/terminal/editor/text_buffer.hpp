#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace piso::terminal {

/// Text with a caret and a history of changes. It moves by atoms: a grapheme cluster, or the marker of a folded paste.
class TextBuffer {
 public:
  const std::string& shown() const { return now_.text; }
  /// With the pastes unfolded.
  std::string text() const { return unfold(now_.text); }
  std::string unfold(std::string_view shown) const;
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
  std::string replace_to(std::size_t place, std::string_view text = {});
  void assign(std::string_view text);
  /// A long paste is shown as one marker.
  void paste(std::string_view text);
  void undo();
  /// Also forgets the changes and the pastes.
  void reset() { *this = {}; }

 private:
  struct Snapshot {
    std::string text;
    std::size_t caret = 0;
  };

  std::size_t atom_before(std::size_t place) const;
  std::size_t atom_after(std::size_t place) const;
  bool is_word_at(std::size_t place) const;

  Snapshot now_;
  std::vector<Snapshot> past_;
  bool is_in_word_ = false;
  std::map<std::string, std::string> pastes_;  ///< By marker.
};

}  // namespace piso::terminal
