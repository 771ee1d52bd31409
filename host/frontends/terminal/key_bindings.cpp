#include "frontends/terminal/key_bindings.hpp"

#include <csignal>

#include <unistd.h>

#include "base/text.hpp"
#include "frontends/terminal/commands/commands.hpp"
#include "frontends/terminal/outside_programs.hpp"

namespace piso::terminal {

void KeyBindings::press(const KeyPress& key) {
  constexpr Millis kDoublePress{800};
  const Instant now = SteadyClock::now();
  is_repeat_ = std::exchange(previous_key_, "") == key.name && now - previous_time_ < kDoublePress;
  previous_time_ = now;
  scene_.hint.clear();

  if (key.name == "ctrl+z") return scene_.console.suspend();
  if (key.name == "ctrl+c") return interrupt();
  if (!scene_.dialogs.empty()) {
    if (!scene_.dialogs.front().dialog->handle_key(key)) scene_.dialogs.pop_front();
  } else if (key.name == "ctrl+d" && scene_.composer.empty()) {
    scene_.wants_to_quit = true;
  } else if (!scene_.composer.handle_key(key) && !press_global(key.name)) {
    press_shortcut(key.name);
  }
}

bool KeyBindings::press_global(const std::string& key) {
  const auto run = [&](const char* command) {
    errands_.add(
        {command, [this, command](const std::stop_token& stop) { run_typed(runtime_, ui_, {command}, stop); }});
  };
  if (key == "enter" || key == "alt+enter") {
    submit(scene_.composer.take(), key == "enter" ? Delivery::Steer : Delivery::FollowUp);
  } else if (key == "escape") {
    escape();
  } else if (key == "alt+up") {
    take_queue_back();
  } else if (key == "ctrl+o") {
    scene_.hint = scene_.transcript.toggle_expanded() ? "tool output is expanded" : "tool output is folded";
  } else if (key == "ctrl+t") {
    scene_.hint = scene_.narrator.toggle_thinking() ? "thinking is shown" : "thinking is hidden";
  } else if (key == "ctrl+g") {
    edit_draft_outside();
  } else if (key == "ctrl+l" || key == "ctrl+x") {
    run(key == "ctrl+l" ? "/model" : "/copy");
  } else if (key == "ctrl+p" || key == "ctrl+shift+p") {
    errands_.add({"Switching", [this, step = key == "ctrl+p" ? 1 : -1](const std::stop_token&) {
                    if (!runtime_.models().cycle(step)) throw Error("there is no other model");
                  }});
  } else if (key == "shift+tab") {
    errands_.add({"Switching", [this](const std::stop_token&) {
                    if (!runtime_.models().cycle_thinking()) throw Error("this model has no thinking levels");
                  }});
  } else if (key == "ctrl+v") {
    errands_.add({"Pasting", [this](const std::stop_token& stop) {
                    const KeyPress paste{std::string(kPasteKey), '@' + save_clipboard_image(stop).string() + ' '};
                    ui_.post([paste](Scene& scene) { scene.composer.handle_key(paste); });
                  }});
  } else {
    return false;
  }
  return true;
}

void KeyBindings::press_shortcut(const std::string& key) {
  for (const Shortcut& shortcut : runtime_.extensions().shortcuts()) {
    if (normalize_key(shortcut.key) != key) continue;
    return errands_.add({key, [this, shortcut](const std::stop_token& stop) {
                           runtime_.extensions().run_shortcut(shortcut.key, stop);
                         }});
  }
}

void KeyBindings::submit(std::string text, Delivery delivery) {
  if (text.empty()) return;
  // Quitting waits for nothing.
  scene_.wants_to_quit = scene_.wants_to_quit || text == "/quit";
  const std::string label = text.starts_with('/') ? text.substr(0, text.find_first_of(" \n")) : "Working";
  const auto run = [this, prompt = Prompt{.text = text, .delivery = delivery}](const std::stop_token& stop) {
    run_typed(runtime_, ui_, prompt, stop);
  };
  errands_.add({label, run, std::move(text)});
}

void KeyBindings::escape() {
  if (scene_.activity.is_busy() || !runtime_.is_idle()) {
    take_queue_back();
    errands_.stop_current();
    return runtime_.abort();
  }
  const std::string action = runtime_.settings()->double_escape_action;
  if (!scene_.composer.empty() || action == "none") return;
  if (is_repeat_) return submit('/' + action, Delivery::Steer);
  previous_key_ = "escape";
}

void KeyBindings::interrupt() {
  if (scene_.wants_to_quit) {
    kill(getpid(), SIGTERM);  // A plugin is holding up the exit; a signal sets it a deadline.
  } else if (!scene_.dialogs.empty()) {
    scene_.dialogs.pop_front();
  } else if (is_repeat_) {
    scene_.wants_to_quit = true;
  } else {
    scene_.composer.set_text("");
    scene_.hint = "Ctrl+C again quits";
    previous_key_ = "ctrl+c";
  }
}

void KeyBindings::take_queue_back() {
  const std::vector<std::string> waiting = errands_.withdraw();
  auto [texts, follow_ups] = runtime_.clear_queue();
  texts.insert(texts.end(), follow_ups.begin(), follow_ups.end());
  texts.insert(texts.end(), waiting.begin(), waiting.end());
  scene_.composer.give_back(join(texts, "\n\n"));
}

void KeyBindings::edit_draft_outside() try {
  scene_.console.lend(
      [&] { scene_.composer.set_text(edit_outside(scene_.composer.text(), runtime_.settings()->external_editor)); });
} catch (const Error& error) {
  scene_.notify(error.what(), Severity::Error);
}

}  // namespace piso::terminal
