#pragma once

#include <deque>

#include "frontends/terminal/transcript/item.hpp"
#include "frontends/terminal/tty/screen.hpp"

namespace piso::terminal {

using Items = std::deque<ItemPtr>;

/// What has been said and done. The items pass into scrollback in order, with a blank row before each.
class Transcript {
 public:
  void add(const ItemPtr& item) {
    open_.push_back(item);
    history_.push_back(item);
  }
  Frame take_frame(int width);

  /// The items of the conversation on the screen, for the pager.
  const Items& history() const { return history_; }
  /// Puts items that never were on the screen at the start of the history.
  void add_earlier(const Items& items) { history_.insert(history_.begin(), items.begin(), items.end()); }
  void forget_history() { history_.clear(); }

 private:
  Items open_;  ///< These have not wholly passed into scrollback.
  Items history_;
  bool has_first_begun_ = false;  ///< Whether the first open item has rows in scrollback.
};

}  // namespace piso::terminal
