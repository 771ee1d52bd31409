#include "frontends/terminal/terminal_ui.hpp"

#include <future>

#include "base/utility.hpp"
#include "frontends/terminal/dialogs/component_dialog.hpp"
#include "frontends/terminal/scene.hpp"
#include "frontends/terminal/text/quantities.hpp"

namespace piso::terminal {
namespace {

std::string with_time_limit(const std::string& title, const DialogLimit& limit) {
  return limit.timeout ? title + "\nCloses after " + short_duration(*limit.timeout) : title;
}

}  // namespace

std::stop_source TerminalUi::open(const std::shared_ptr<Dialog>& dialog) {
  std::stop_source closed;
  const QueuedDialog entry{dialog, std::make_shared<StopAtEnd>(closed)};
  post([entry](Scene& scene) {
    if (!scene.wants_to_quit) scene.dialogs.push_back(entry);
  });
  return closed;
}

void TerminalUi::close(const std::shared_ptr<Dialog>& dialog) {
  post([dialog](Scene& scene) {
    std::erase_if(scene.dialogs, [&](const QueuedDialog& open) { return open.dialog == dialog; });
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

void TerminalUi::return_prompts(const std::vector<MarkedText>& prompts) {
  MarkedText all;
  for (const MarkedText& prompt : prompts) all.join("\n\n", prompt);
  post([all](Scene& scene) { scene.composer.give_back(all); });
}

std::optional<std::string> TerminalUi::select(const std::string& title, const std::vector<std::string>& options,
                                              const DialogLimit& limit) {
  Choices choices{.title = with_time_limit(title, limit)};
  for (const std::string& option : options) choices.items.push_back({option});
  const std::optional<Choice> choice = pick(std::move(choices), limit.stop);
  return choice ? std::optional(options[choice->index]) : std::nullopt;
}

bool TerminalUi::confirm(const std::string& title, const std::string& message, const DialogLimit& limit) {
  return select(message.empty() ? title : title + '\n' + message, {"Yes", "No"}, limit) == "Yes";
}

std::optional<std::string> TerminalUi::input(const std::string& title, const std::string& placeholder,
                                             const DialogLimit& limit) {
  return ask({.title = with_time_limit(title, limit), .placeholder = placeholder}, limit.stop);
}

std::optional<std::string> TerminalUi::input_secret(const std::string& title, const DialogLimit& limit) {
  return ask({.title = with_time_limit(title, limit), .is_secret = true}, limit.stop);
}

std::optional<std::string> TerminalUi::edit(const std::string& title, const std::string& prefill,
                                            const DialogLimit& limit) {
  return ask({.title = with_time_limit(title, limit), .prefill = prefill}, limit.stop);
}

bool TerminalUi::show(Component& component, const std::stop_token& stop) {
  const auto dialog = std::make_shared<ComponentDialog>();
  component.attach([dialog] { dialog->request_render(); });
  std::stop_source closed = open(dialog);
  const std::stop_callback give_up(stop, [&] { closed.request_stop(); });
  const ScopeExit leave([&] { close(dialog); });
  return dialog->drive(component, [this] { post([](Scene&) {}); }, closed.get_token());
}

bool TerminalUi::lend_terminal(const std::function<void()>& action) {
  return perform([&](Scene& scene) { scene.tty.lend(action); });
}

void TerminalUi::set_status(const std::string& key, const StyledLine& line) {
  post([key, line](Scene& scene) {
    scene.statuses.erase(key);
    if (!line.empty()) scene.statuses.emplace(key, line);
  });
}

void TerminalUi::set_working_indicator(const WorkingIndicator& indicator) {
  post([indicator](Scene& scene) { scene.activity.set_indicator(indicator); });
}

void TerminalUi::set_thinking_label(const std::string& label) {
  post([label](Scene& scene) { scene.transcript_builder.set_thinking_label(label); });
}

void TerminalUi::set_theme(const std::string& name) {
  post([name](Scene& scene) { scene.tty.set_theme(name); });
}

void TerminalUi::redraw_footer() {
  post([](Scene& scene) { scene.plugin_footer.asked_for = {}; });
}

void TerminalUi::alert(const std::string& title, const std::string& message) {
  post([title, message](Scene& scene) { scene.tty.alert(title, message); });
}

void TerminalUi::set_widget(const std::string& key, const StyledLines& lines, WidgetPlacement placement) {
  post([key, widget = Widget{lines, placement}](Scene& scene) {
    scene.widgets.erase(key);
    if (!widget.lines.empty()) scene.widgets.emplace(key, widget);
  });
}

void TerminalUi::set_title(const std::string& title) {
  post([title](Scene& scene) { scene.tty.set_title(title); });
}

void TerminalUi::set_editor_text(const std::string& text) {
  post([text](Scene& scene) { scene.composer.revise(text, Origin::Plugin); });
}

std::string TerminalUi::editor_text() {
  std::string text;
  perform([&](Scene& scene) { text = scene.composer.text(); });
  return text;
}

bool TerminalUi::perform(const Mailbox::Change& action) {
  // The mailbox gets the only reference. If it drops the task unrun, the future throws and this wait ends.
  auto task = std::make_shared<std::packaged_task<void(Scene&)>>(action);
  std::future<void> done = task->get_future();
  post([task = std::move(task)](Scene& scene) { (*task)(scene); });
  try {
    done.get();
    return true;
  } catch (const std::future_error&) {
    return false;  // The mailbox has dropped the task.
  }
}

}  // namespace piso::terminal
