#include "frontends/terminal/dialogs/component_dialog.hpp"

namespace piso::terminal {

View ComponentDialog::view(Size size) {
  const Lock lock(mutex_);
  const Size before = std::exchange(size_, size);
  if (before.columns != size.columns || before.rows != size.rows) {
    needs_render_ = true;
    changed_.notify_all();
  }
  return {from_styled(lines_, size.columns)};
}

bool ComponentDialog::handle_key(const KeyPress& key) {
  const Lock lock(mutex_);
  keys_.push_back(key);
  changed_.notify_all();
  return true;
}

void ComponentDialog::request_render() {
  const Lock lock(mutex_);
  needs_render_ = size_.columns > 0;  // Before it is on the screen there is no size to draw for.
  changed_.notify_all();
}

bool ComponentDialog::drive(Component& component, const std::function<void()>& redraw, const std::stop_token& stop) {
  Lock lock(mutex_);
  while (changed_.wait(lock, stop, [&]() PISO_REQUIRES(mutex_) { return !keys_.empty() || needs_render_; }) &&
         !stop.stop_requested()) {
    const std::deque<KeyPress> keys = std::exchange(keys_, {});
    const Size size = size_;
    needs_render_ = false;
    lock.unlock();
    for (const KeyPress& key : keys) {
      if (!component.handle_key(key)) return true;
    }
    StyledLines lines = component.render(size.columns, size.rows);
    lock.lock();
    lines_ = std::move(lines);
    redraw();
  }
  return false;
}

}  // namespace piso::terminal
