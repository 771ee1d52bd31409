#include "frontends/terminal/terminal_ui.hpp"

#include <condition_variable>
#include <future>

#include "base/utility.hpp"
#include "frontends/terminal/dialogs/component_dialog.hpp"
#include "frontends/terminal/scene.hpp"

namespace piso::terminal {
std::stop_source TerminalUi::open(const std::shared_ptr<Dialog>& dialog) {
  std::stop_source closed;
  const OpenDialog entry{dialog, {nullptr, [closed](void*) mutable { closed.request_stop(); }}};
  post([entry](Scene& scene) {
    if (!scene.wants_to_quit) scene.dialogs.push_back(entry);
  });
  return closed;
}

void TerminalUi::close(const std::shared_ptr<Dialog>& dialog) {
  post([dialog](Scene& scene) {
    std::erase_if(scene.dialogs, [&](const OpenDialog& open) { return open.dialog == dialog; });
  });
}

bool TerminalUi::run(const std::shared_ptr<Dialog>& dialog, const std::stop_token& stop) {
  std::stop_source closed = open(dialog);
  const std::stop_callback give_up(stop, [&] { closed.request_stop(); });
  wait_for_stop(closed.get_token());
  close(dialog);
  return !stop.stop_requested();
}

std::optional<Choice> TerminalUi::pick(Choices choices, const std::stop_token& stop) {
  const auto picker = std::make_shared<Picker>(std::move(choices));
  return run(picker, stop) ? picker->choice() : std::nullopt;
}

std::optional<std::string> TerminalUi::ask(Question question, const std::stop_token& stop) {
  const auto dialog = std::make_shared<TextDialog>(std::move(question));
  return run(dialog, stop) ? dialog->answer() : std::nullopt;
}

void TerminalUi::notify(const std::string& message, Severity severity) {
  post([message, severity](Scene& scene) { scene.notify(message, severity); });
}

void TerminalUi::notify_styled(const StyledLines& lines) {
  post([lines](Scene& scene) {
    scene.transcript.add(drawn_item([lines](Look look) { return from_styled(lines, look.width); }));
  });
}

std::optional<std::string> TerminalUi::select(const std::string& title, const std::vector<std::string>& options,
                                              const std::stop_token& stop) {
  Choices choices{.title = title};
  for (const std::string& option : options) choices.items.push_back({option});
  const std::optional<Choice> choice = pick(std::move(choices), stop);
  return choice ? std::optional(options[choice->index]) : std::nullopt;
}

bool TerminalUi::confirm(const std::string& title, const std::string& message, const std::stop_token& stop) {
  return select(message.empty() ? title : title + '\n' + message, {"Yes", "No"}, stop) == "Yes";
}

std::optional<std::string> TerminalUi::input(const std::string& title, const std::string& placeholder,
                                             const std::stop_token& stop) {
  return ask({.title = title, .placeholder = placeholder}, stop);
}

std::optional<std::string> TerminalUi::edit(const std::string& title, const std::string& prefill,
                                            const std::stop_token& stop) {
  return ask({.title = title, .prefill = prefill}, stop);
}

bool TerminalUi::show(Component& component, const std::stop_token& stop) {
  const auto dialog = std::make_shared<ComponentDialog>();
  std::stop_source closed = open(dialog);
  const std::stop_callback give_up(stop, [&] { closed.request_stop(); });
  const ScopeExit leave([&] { close(dialog); });
  return dialog->drive(component, [this] { post([](Scene&) {}); }, closed.get_token());
}

void TerminalUi::set_status(const std::string& key, const std::string& text) {
  post([key, text](Scene& scene) {
    scene.statuses.erase(key);
    if (!text.empty()) scene.statuses.emplace(key, text);
  });
}

void TerminalUi::set_widget(const std::string& key, const StyledLines& lines, WidgetPlacement placement) {
  post([key, widget = Widget{lines, placement}](Scene& scene) {
    scene.widgets.erase(key);
    if (!widget.lines.empty()) scene.widgets.emplace(key, widget);
  });
}

void TerminalUi::set_title(const std::string& title) {
  post([title](Scene& scene) { scene.console.set_title(title); });
}

void TerminalUi::set_editor_text(const std::string& text) {
  post([text](Scene& scene) { scene.composer.revise(text, Origin::Plugin); });
}

std::string TerminalUi::editor_text() {
  auto promise = std::make_shared<std::promise<std::string>>();
  std::future<std::string> text = promise->get_future();
  post([promise = std::move(promise)](Scene& scene) { promise->set_value(scene.composer.text()); });
  try {
    return text.get();
  } catch (const std::future_error&) {
    return {};  // The screen is gone.
  }
}

}  // namespace piso::terminal
