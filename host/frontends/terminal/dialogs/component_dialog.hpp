#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <stop_token>

#include "frontends/terminal/dialogs/dialog.hpp"

namespace piso::terminal {

/// Stands in for a plugin's component on the thread that draws, which must never wait for a plugin.
class ComponentDialog final : public Dialog {
 public:
  View view(Size size) override;
  bool handle_key(const KeyPress& key) override;

  /// On the plugin's thread: feeds the component until it is finished (true) or `stop` is requested.
  bool drive(Component& component, const std::function<void()>& redraw, const std::stop_token& stop);

 private:
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<KeyPress> keys_;
  int width_ = 0;
  StyledLines lines_;
};

}  // namespace piso::terminal
