// What plugins and the runtime may ask of whoever is watching. The terminal and RPC each give an implementation.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "base/clock.hpp"
#include "core/marked_text.hpp"

namespace piso {

/// A run of text in one style. Styles are data, not escape codes, so that no text can drive the terminal.
struct Span {
  std::string text;
  std::string color;  ///< accent, muted, success, warning or error; a basic colour's name; or `#rrggbb`.
  bool bold = false;
  bool italic = false;
  bool underline = false;
  bool inverse = false;
  bool dim = false;
  bool strikethrough = false;
  std::string background;  ///< A colour, as above.

  bool operator==(const Span&) const = default;
};
using StyledLine = std::vector<Span>;
using StyledLines = std::vector<StyledLine>;

/// The text alone.
inline std::string plain_text(const StyledLine& line) {
  std::string text;
  for (const Span& span : line) text += span.text;
  return text;
}

enum class Severity { Info, Warning, Error };
inline constexpr auto kSeverityNames =
    enum_names<Severity>({{Severity::Info, "info"}, {Severity::Warning, "warning"}, {Severity::Error, "error"}});

struct KeyPress {
  std::string name;  ///< As in pi's key bindings: `a`, `enter`, `escape`, `up`, `ctrl+x`; `paste` for pasted text.
  std::string text;  ///< What it types, if anything.
};

/// An interactive view that takes the editor's place. It is called on the thread that called Ui::show.
class Component {
 public:
  virtual ~Component() = default;

  /// Gives it the function that asks for another render(). Any thread may call that, at any time.
  virtual void attach(std::function<void()> /*request_render*/) {}
  virtual StyledLines render(int width, int height) = 0;
  /// Returns false when the view is finished.
  virtual bool handle_key(const KeyPress& key) = 0;
};

enum class WidgetPlacement { AboveEditor, BelowEditor };
inline constexpr auto kWidgetPlacementNames = enum_names<WidgetPlacement>(
    {{WidgetPlacement::AboveEditor, "aboveEditor"}, {WidgetPlacement::BelowEditor, "belowEditor"}});

/// What ends a dialog that nobody answers.
struct DialogLimit {
  DialogLimit(std::stop_token token, std::optional<Millis> time = {}) : stop(std::move(token)), timeout(time) {}

  std::stop_token stop;
  std::optional<Millis> timeout;  ///< When `stop` will be requested, so that the user can be told.
};

/// What is shown while the agent works. An empty field leaves that part to piso.
struct WorkingIndicator {
  std::string message;
  StyledLines frames;
  Millis interval{100};
  bool visible = true;
};

/// Every method may be called from any thread but the one that draws. The defaults are those of a run that nobody can
/// answer: dialogs are dismissed and decorations dropped.
class Ui {
 public:
  virtual ~Ui() = default;

  /// Whether someone can answer a dialog.
  virtual bool is_interactive() const { return false; }

  virtual void notify(const std::string& message, Severity severity) = 0;
  /// Where there is no terminal, the lines are a plain notice.
  virtual void notify_styled(const StyledLines& lines) {
    std::string text;
    for (const StyledLine& line : lines) text += (&line == &lines.front() ? "" : "\n") + plain_text(line);
    notify(text, Severity::Info);
  }

  /// Gives back prompts that waited for a session which has ended.
  virtual void return_prompts(const std::vector<MarkedText>& prompts) {
    for (const MarkedText& prompt : prompts) {
      notify("the session ended before this prompt was sent: " + prompt.str(), Severity::Warning);
    }
  }

  // Dialogs block until they are answered, dismissed or stopped; the last two give no value.
  virtual std::optional<std::string> select(const std::string& /*title*/, const std::vector<std::string>& /*options*/,
                                            const DialogLimit&) {
    return std::nullopt;
  }
  virtual bool confirm(const std::string& /*title*/, const std::string& /*message*/, const DialogLimit&) {
    return false;
  }
  virtual std::optional<std::string> input(const std::string& /*title*/, const std::string& /*placeholder*/,
                                           const DialogLimit&) {
    return std::nullopt;
  }
  /// Where it can, it hides what is typed.
  virtual std::optional<std::string> input_secret(const std::string& title, const DialogLimit& limit) {
    return input(title, "", limit);
  }
  virtual std::optional<std::string> edit(const std::string& /*title*/, const std::string& /*prefill*/,
                                          const DialogLimit&) {
    return std::nullopt;
  }
  /// Blocks until the component is finished. Returns false if it was stopped or cannot be shown here.
  virtual bool show(Component&, const std::stop_token&) { return false; }
  /// Blocks while `action` has the terminal. Returns false, without running it, if there is none to give.
  virtual bool lend_terminal(const std::function<void()>& /*action*/) { return false; }

  /// An empty line, or no lines, removes what is under `key`.
  virtual void set_status(const std::string& /*key*/, const StyledLine&) {}
  virtual void set_widget(const std::string& /*key*/, const StyledLines&, WidgetPlacement) {}
  virtual void set_working_indicator(const WorkingIndicator&) {}
  /// What stands in the place of thinking that is hidden.
  virtual void set_thinking_label(const std::string& /*label*/) {}
  virtual void set_theme(const std::string& /*name*/) {}
  /// Asks the footer's renderer again.
  virtual void redraw_footer() {}
  /// A notification of the desktop's, for a user who is looking elsewhere.
  virtual void alert(const std::string& /*title*/, const std::string& /*message*/) {}
  virtual void set_title(const std::string& /*title*/) {}
  virtual void set_editor_text(const std::string& /*text*/) {}
  virtual std::string editor_text() { return {}; }
};

}  // namespace piso
