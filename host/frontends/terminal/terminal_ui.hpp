#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "core/ui.hpp"
#include "frontends/terminal/dialogs/picker.hpp"
#include "frontends/terminal/dialogs/text_dialog.hpp"
#include "frontends/terminal/mailbox.hpp"

namespace piso::terminal {

/// The screen, as every other thread sees it. Once the mailbox is closed, dialogs are dismissed at once.
class TerminalUi final : public Ui {
 public:
  Mailbox& mailbox() { return mailbox_; }
  void post(Mailbox::Change change) { mailbox_.post(std::move(change)); }

  std::optional<Choice> pick(Choices choices, const std::stop_token& stop);
  std::optional<std::string> ask(Question question, const std::stop_token& stop);

  bool is_interactive() const override { return true; }
  void notify(const std::string& message, Severity severity) override;
  void notify_styled(const StyledLines& lines) override;
  void return_prompts(const std::vector<MarkedText>& prompts) override;
  std::optional<std::string> select(const std::string& title, const std::vector<std::string>& options,
                                    const DialogLimit& limit) override;
  bool confirm(const std::string& title, const std::string& message, const DialogLimit& limit) override;
  std::optional<std::string> input(const std::string& title, const std::string& placeholder,
                                   const DialogLimit& limit) override;
  std::optional<std::string> input_secret(const std::string& title, const DialogLimit& limit) override;
  std::optional<std::string> edit(const std::string& title, const std::string& prefill,
                                  const DialogLimit& limit) override;
  bool show(Component& component, const std::stop_token& stop) override;
  bool lend_terminal(const std::function<void()>& action) override;
  void set_status(const std::string& key, const StyledLine& line) override;
  void set_working_indicator(const WorkingIndicator& indicator) override;
  void set_thinking_label(const std::string& label) override;
  void set_theme(const std::string& name) override;
  void redraw_footer() override;
  void alert(const std::string& title, const std::string& message) override;
  void set_widget(const std::string& key, const StyledLines& lines, WidgetPlacement placement) override;
  void set_title(const std::string& title) override;
  void set_editor_text(const std::string& text) override;
  std::string editor_text() override;

 private:
  /// Returns a source on which a stop is requested when the dialog has left the screen.
  std::stop_source open(const std::shared_ptr<Dialog>& dialog);
  void close(const std::shared_ptr<Dialog>& dialog);
  /// Waits for the thread that draws to run `action`. Returns false if the screen is gone.
  bool perform(const Mailbox::Change& action);
  /// Shows the dialog and waits for it. Returns false if `stop` came first; its answer must not be read then.
  bool run(const std::shared_ptr<Dialog>& dialog, const std::stop_token& stop);

  Mailbox mailbox_;
};

}  // namespace piso::terminal
