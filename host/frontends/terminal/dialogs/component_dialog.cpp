#include "frontends/terminal/dialogs/component_dialog.hpp"

namespace piso::terminal {

View ComponentDialog::view(Size size) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(width_, size.columns) != size.columns) changed_.notify_all();
  return {from_styled(lines_, size.columns)};
}

bool ComponentDialog::handle_key(const KeyPress& key) {
  const std::lock_guard lock(mutex_);
  keys_.push_back(key);
  changed_.notify_all();
  return true;
}

bool ComponentDialog::drive(Component& component, const std::function<void()>& redraw, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  for (int width = 0; changed_.wait(lock, stop, [&] { return !keys_.empty() || width_ != width; });) {
    const std::deque<KeyPress> keys = std::exchange(keys_, {});
    width = width_;
    lock.unlock();
    for (const KeyPress& key : keys) {
      if (!component.handle_key(key)) return true;
    }
    StyledLines lines = component.render(width);
    lock.lock();
    lines_ = std::move(lines);
    redraw();
  }
  return false;
}

}  // namespace piso::terminal
