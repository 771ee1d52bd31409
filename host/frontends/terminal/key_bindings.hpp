#pragma once

#include <optional>

#include "frontends/terminal/errands.hpp"
#include "frontends/terminal/scene.hpp"
#include "runtime/runtime.hpp"

namespace piso::terminal {

/// What each key does. On the thread that draws.
class KeyBindings {
 public:
  KeyBindings(Runtime& runtime, TerminalUi& ui, Scene& scene, Errands& errands)
      : runtime_(runtime), ui_(ui), scene_(scene), errands_(errands) {}

  void press(const KeyPress& key);

 private:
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
  Errands& errands_;
  std::string previous_key_;
  Instant previous_time_;
  bool is_repeat_ = false;  ///< Whether the key was just pressed before, with no effect.
};

}  // namespace piso::terminal
