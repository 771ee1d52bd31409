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

  const Keymap& keymap = scene_.keymap;
  if (keymap.does(key, "app.suspend")) return scene_.tty.suspend();
  if (keymap.does(key, "app.clear")) return interrupt(key);
  if (scene_.pager) {
    if (!scene_.pager->handle_key(key, keymap)) scene_.pager.reset();
  } else if (!scene_.dialogs.empty()) {
    press_in_dialog(key);
  } else if (keymap.does(key, "app.exit") && scene_.composer.empty()) {
    scene_.wants_to_quit = true;
  } else if (!scene_.composer.handle_key(scene_.composer.has_menu() ? keymap.for_menu(key) : keymap.for_editor(key)) &&
             !press_global(key)) {
    press_shortcut(key.name);
  }
}

void KeyBindings::press_in_dialog(const KeyPress& key) {
  Dialog& dialog = *scene_.dialogs.front().dialog;
  KeyPress meant = scene_.keymap.for_dialog(key);
  for (const auto& [action, effect] : dialog.actions()) {
    if (scene_.keymap.does(key, action)) meant = {action};
  }
  if (!meant.name.empty() && !dialog.handle_key(meant)) scene_.dialogs.pop_front();
}

bool KeyBindings::is_for_editor(const KeyPress& key) const {
  return !scene_.pager && scene_.dialogs.empty() && !scene_.keymap.does(key, "app.suspend") &&
         !scene_.keymap.does(key, "app.clear");
}

bool KeyBindings::press_global(const KeyPress& key) {
  static constexpr std::pair<std::string_view, const char*> kCommands[] = {
      {"app.model.select", "/model"}, {"app.message.copy", "/copy"}, {"app.session.new", "/new"},
      {"app.session.tree", "/tree"},  {"app.session.fork", "/fork"}, {"app.session.resume", "/resume"}};
  const auto does = [&](std::string_view action) { return scene_.keymap.does(key, action); };
  const auto* command = std::ranges::find_if(kCommands, [&](const auto& entry) { return does(entry.first); });

  if (command != std::end(kCommands)) {
    run_command(command->second);
  } else if (does("tui.input.submit") || does("app.message.followUp")) {
    submit(scene_.composer.take(), does("tui.input.submit") ? Delivery::Steer : Delivery::FollowUp);
  } else if (does("app.interrupt")) {
    escape(key);
  } else if (does("app.message.dequeue")) {
    take_queue_back();
  } else if (does("app.tools.expand")) {
    scene_.open_pager();
  } else if (does("app.thinking.toggle")) {
    scene_.hint = scene_.transcript_builder.toggle_thinking() ? "thinking is shown" : "thinking is hidden";
  } else if (does("app.editor.external")) {
    edit_draft_outside();
  } else if (does("app.model.cycleForward") || does("app.model.cycleBackward")) {
    tasks_.add({"Switching", [this, step = does("app.model.cycleForward") ? 1 : -1](const std::stop_token&) {
                  if (!runtime_.models().cycle(step)) throw Error("there is no other model");
                }});
  } else if (does("app.thinking.cycle")) {
    tasks_.add({"Switching", [this](const std::stop_token&) {
                  if (!runtime_.models().cycle_thinking()) throw Error("this model has no thinking levels");
                }});
  } else if (does("app.clipboard.pasteImage")) {
    paste_image();
  } else {
    return false;
  }
  return true;
}

void KeyBindings::run_command(const char* command) {
  tasks_.add({command,
              [this, command](const std::stop_token& stop) { run_typed(runtime_, ui_, {MarkedText(command)}, stop); }});
}

void KeyBindings::paste_image() {
  tasks_.add({"Pasting", [this](const std::stop_token& stop) {
                const KeyPress paste{std::string(kPasteKey), '@' + save_clipboard_image(stop).string() + ' '};
                ui_.post([paste](Scene& scene) { scene.composer.handle_key(paste); });
              }});
}

void KeyBindings::press_shortcut(const std::string& key) {
  for (const Shortcut& shortcut : runtime_.extensions().shortcuts()) {
    if (normalize_key(shortcut.key) != key) continue;
    return tasks_.add({key, [this, shortcut](const std::stop_token& stop) {
                         runtime_.extensions().run_shortcut(shortcut.key, stop);
                       }});
  }
}

void KeyBindings::submit(const MarkedText& typed, Delivery delivery) {
  const std::string& text = typed.str();
  if (text.empty()) return;
  // Quitting waits for nothing.
  scene_.wants_to_quit = scene_.wants_to_quit || text == "/quit";
  const std::string label = text.starts_with('/') ? text.substr(0, text.find_first_of(" \n")) : "Working";
  Prompt prompt{.text = typed, .delivery = delivery};
  const bool insists = std::exchange(last_submitted_, text) == text;
  if (!insists) prompt.check = [this](std::string_view sent) { refuse_mistyped_command(runtime_, sent); };
  const auto run = [this, prompt](const std::stop_token& stop) { run_typed(runtime_, ui_, prompt, stop); };
  tasks_.add({label, run, typed});
}

void KeyBindings::escape(const KeyPress& key) {
  if (scene_.activity.is_busy() || !runtime_.is_idle()) {
    take_queue_back();
    tasks_.stop_current();
    return runtime_.abort();
  }
  const std::string action = runtime_.settings()->double_escape_action;
  if (!scene_.composer.empty() || action == "none") return;
  if (is_repeat_) return submit(MarkedText('/' + action), Delivery::Steer);
  previous_key_ = key.name;
}

void KeyBindings::interrupt(const KeyPress& key) {
  if (scene_.wants_to_quit) {
    kill(getpid(), SIGTERM);  // A plugin is holding up the exit; a signal sets it a deadline.
  } else if (scene_.pager) {
    scene_.pager.reset();
  } else if (!scene_.dialogs.empty()) {
    scene_.dialogs.pop_front();
  } else if (is_repeat_) {
    scene_.wants_to_quit = true;
  } else {
    scene_.composer.clear();
    scene_.hint = (key.name == "ctrl+c" ? "Ctrl+C" : key.name) + " again quits";
    previous_key_ = key.name;
  }
}

void KeyBindings::take_queue_back() {
  const std::vector<MarkedText> waiting = tasks_.withdraw();
  const auto [steering, follow_ups] = runtime_.clear_queue();
  MarkedText all;
  for (const auto* texts : {&steering, &follow_ups, &waiting}) {
    for (const MarkedText& text : *texts) all.join("\n\n", text);
  }
  scene_.composer.give_back(all);
}

void KeyBindings::edit_draft_outside() try {
  scene_.tty.lend([&] {
    scene_.composer.revise(edit_outside(scene_.composer.text(), runtime_.settings()->external_editor), Origin::Typed);
  });
} catch (const Error& error) {
  scene_.notify(error.what(), Severity::Error);
}

}  // namespace piso::terminal
