#pragma once

#include <optional>

#include "frontends/terminal/scene.hpp"
#include "frontends/terminal/task_queue.hpp"
#include "runtime/runtime.hpp"

namespace piso::terminal {

/// Does what each key means. It belongs to the thread that draws.
class KeyBindings {
 public:
  KeyBindings(Runtime& runtime, TerminalUi& ui, Scene& scene, TaskQueue& tasks)
      : runtime_(runtime), ui_(ui), scene_(scene), tasks_(tasks) {}

  void press(const KeyPress& key);
  /// False while a dialog or the pager is open, and for the keys that clear, quit and suspend, which no plugin may take
  /// away.
  bool is_for_editor(const KeyPress& key) const;

 private:
  void press_in_dialog(const KeyPress& key);
  bool press_global(const KeyPress& key);
  void press_shortcut(const std::string& key);
  void run_command(const char* command);
  void paste_image();
  void submit(const MarkedText& typed, Delivery delivery);
  void escape(const KeyPress& key);
  void interrupt(const KeyPress& key);
  void take_queue_back();
  void edit_draft_outside();

  Runtime& runtime_;
  TerminalUi& ui_;
  Scene& scene_;
  TaskQueue& tasks_;
  std::string last_submitted_;
  std::string previous_key_;
  Instant previous_time_;
  bool is_repeat_ = false;  ///< Whether the key was just pressed before, with no effect.
};

}  // namespace piso::terminal
