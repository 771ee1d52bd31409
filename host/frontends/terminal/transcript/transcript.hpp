#pragma once

#include <deque>

#include "frontends/terminal/transcript/item.hpp"
#include "frontends/terminal/tty/screen.hpp"

namespace piso::terminal {

/// The items on their way into scrollback. They get there in order, with a blank row before each.
class Transcript {
 public:
  void add(ItemPtr item) { open_.push_back(std::move(item)); }
  /// Returns the new state. Scrollback cannot change, so expanding prints the latest folded items again.
  bool toggle_expanded();
  /// What was folded before this is not printed again.
  void forget_folded() { folded_.clear(); }

  Frame take_frame(int width);

 private:
  std::deque<ItemPtr> open_;
  std::deque<ItemPtr> folded_;
  bool has_first_begun_ = false;  ///< Whether the first open item has rows in scrollback.
  bool is_expanded_ = false;
};

}  // namespace piso::terminal
