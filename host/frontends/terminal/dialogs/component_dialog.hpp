#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <stop_token>

#include "base/mutex.hpp"
#include "frontends/terminal/dialogs/dialog.hpp"

namespace piso::terminal {

/// Stands in for a plugin's component on the thread that draws, which must never wait for a plugin.
class ComponentDialog final : public Dialog {
 public:
  View view(Size size) override;
  bool handle_key(const KeyPress& key) override;

  /// From any thread.
  void request_render();

  /// On the plugin's thread: feeds the component until it is finished (true) or `stop` is requested.
  bool drive(Component& component, const std::function<void()>& redraw, const std::stop_token& stop);

 private:
  Mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<KeyPress> keys_ PISO_GUARDED_BY(mutex_);
  Size size_ PISO_GUARDED_BY(mutex_) = {0, 0};
  bool needs_render_ PISO_GUARDED_BY(mutex_) = false;
  StyledLines lines_ PISO_GUARDED_BY(mutex_);
};

}  // namespace piso::terminal
