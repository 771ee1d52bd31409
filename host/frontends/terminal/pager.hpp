// The whole transcript on a screen of its own. A place in it is an item and a row of that item, and an item is laid out
// only when it is first looked at, so that a long conversation opens as fast as a short one.
#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "frontends/terminal/editor/editor.hpp"
#include "frontends/terminal/keymap.hpp"
#include "frontends/terminal/transcript/transcript.hpp"

namespace piso::terminal {

class Pager {
 public:
  /// It starts at the end, and follows the end until the user scrolls up. `items` may grow while it is open.
  Pager(const Items& items, Size size) : items_(items), size_(size) {}

  /// `status` is shown in the last row.
  View view(Size size, const Line& status);
  /// Returns false when the user leaves.
  bool handle_key(const KeyPress& key, const Keymap& keymap);
  /// Must be called when `count` items have been put before the others.
  void note_earlier(std::size_t count);

 private:
  struct Place {
    std::size_t item = 0;
    std::size_t row = 0;

    auto operator<=>(const Place&) const = default;
  };

  struct Layout {
    Lines rows;
    /// The item's text in lower case, with the offset at which each row starts. A match may go on in the next row.
    std::string text;
    std::vector<std::size_t> row_starts;
    bool is_final = false;
  };

  int page_rows() const { return std::max(size_.rows - 2, 1); }
  const Layout& layout_of(std::size_t item);
  /// The row after (1) or before (-1) `place`.
  std::optional<Place> neighbour(Place place, int direction);
  /// Goes as far as there are rows.
  Place moved(Place place, int rows);
  Place last_page();
  Place top();
  void go_to(Place place);
  void go_to_prompt(int direction);

  bool handle_scroll_key(const KeyPress& key, const Keymap& keymap);
  void handle_query_key(const KeyPress& key, const Keymap& keymap);
  std::vector<Place> matches_in(std::size_t item);
  void go_to_match(int direction);
  Line marked_row(Place place);
  View last_rows(const Line& status);

  const Items& items_;
  Size size_;
  std::unordered_map<const Item*, Layout> layouts_;
  std::optional<Place> top_;  ///< No value: it follows the end.
  std::optional<Editor> query_editor_;
  std::string query_;  ///< In the form of Layout::text.
  std::optional<Place> match_;
};

}  // namespace piso::terminal
