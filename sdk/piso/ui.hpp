#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "piso/detail/connection.hpp"

namespace piso::sdk {

/// A run of text in one style. Escape codes in `text` are removed.
struct Span {
  std::string text;
  std::string color{};  ///< accent, muted, success, warning or error; a basic colour's name; or `#rrggbb`.
  bool bold = false;
  bool italic = false;
  bool underline = false;
  bool inverse = false;
  bool dim = false;
  bool strikethrough = false;
  std::string background{};  ///< A colour, as above.

  operator Json() const {
    return {{"text", text},
            {"color", color},
            {"bold", bold},
            {"italic", italic},
            {"underline", underline},
            {"inverse", inverse},
            {"dim", dim},
            {"strikethrough", strikethrough},
            {"background", background}};
  }
};
using Line = std::vector<Span>;
using Lines = std::vector<Line>;

/// The text alone, with a line break between the lines.
inline std::string plain_text(const Lines& lines) {
  std::string text;
  for (const Line& line : lines) {
    if (&line != &lines.front()) text += '\n';
    for (const Span& span : line) text += span.text;
  }
  return text;
}

struct Key {
  std::string name;  ///< `a`, `enter`, `escape`, `up`, `ctrl+x`; `paste` for pasted text.
  std::string text;  ///< What it types, if anything.
};

/// An interactive view that takes the editor's place.
struct Component {
  std::function<Lines(int width)> render;
  std::function<bool(const Key&)> handle_key;  ///< Returns false when the view is finished.
};

/// What a renderer draws: a tool's arguments or result, a custom message, or a custom entry.
enum class Rendered { ToolCall, ToolResult, Message, Entry };

struct View {
  Json subject;  ///< plugin-api.md has its shape for each kind.
  int width;
  bool expanded;
};

enum class Placement { AboveEditor, BelowEditor };

class Ui : public detail::Api {
 public:
  using Api::Api;

  /// Other ways than the user's answer to end a dialog or a component, which then counts as dismissed.
  struct Limit {
    std::chrono::milliseconds timeout{};  ///< 0 is no limit.
    std::string id{};                     ///< A name of your choice, for close() and redraw().
  };

  /// What is shown while the agent works. An empty field leaves that part to piso.
  struct Working {
    std::string message{};
    Lines frames{};  ///< Of the spinner.
    std::chrono::milliseconds interval{};
    bool visible = true;
  };

  /// Whether someone can answer a dialog. If not, dialogs are dismissed at once.
  bool is_interactive() const { return call("get_info")["hasUI"].boolean(); }

  void notify(std::string_view message) const { call("notify", {{"message", message}}); }
  /// Where there is no terminal, the user gets the plain text.
  template <typename = void>  // As a template it ranks second, so `notify({})` is not ambiguous.
  void notify(const Lines& lines) const {
    call("notify", {{"message", plain_text(lines)}, {"lines", lines}});
  }
  /// `severity` is info, warning or error.
  void notify(std::string_view message, std::string_view severity) const {
    call("notify", {{"message", message}, {"severity", severity}});
  }
  void warn(std::string_view message) const { call("notify", {{"message", message}, {"severity", "warning"}}); }
  void error(std::string_view message) const { call("notify", {{"message", message}, {"severity", "error"}}); }

  /// A notification of the desktop's, where the terminal passes one on.
  void alert(std::string_view title, std::string_view message) const {
    call("alert", {{"title", title}, {"message", message}});
  }

  /// A handle whose dialogs and components have a limit: `ui.with({.timeout = 5s}).confirm(...)`.
  Ui with(const Limit& limit) const {
    Ui limited = *this;
    limited.limit_ = {{"timeoutMs", limit.timeout.count()}, {"id", limit.id}};
    return limited;
  }
  /// Dismisses the plugin's dialogs and components with that id; with none, all of them. False if none was open.
  bool close(std::string_view id = {}) const { return call("close_dialog", {{"id", id}}).boolean(); }
  /// Has the plugin's components with that id drawn again; with none, all of them, and the footer.
  void redraw(std::string_view id = {}) const { call("redraw", {{"id", id}}); }

  // Dialogs block. No value means that one was dismissed.
  std::optional<std::string> select(std::string_view title, const std::vector<std::string>& options) const {
    return open("select", {{"title", title}, {"options", options}}).optional_string();
  }
  bool confirm(std::string_view title, std::string_view message) const {
    return open("confirm", {{"title", title}, {"message", message}}).boolean();
  }
  std::optional<std::string> input(std::string_view title, std::string_view placeholder = {}) const {
    return open("input", {{"title", title}, {"placeholder", placeholder}}).optional_string();
  }
  /// The terminal hides what is typed.
  std::optional<std::string> input_secret(std::string_view title) const {
    return open("input", {{"title", title}, {"secret", true}}).optional_string();
  }
  std::optional<std::string> editor(std::string_view title, std::string_view prefill = {}) const {
    return open("editor", {{"title", title}, {"prefill", prefill}}).optional_string();
  }

  /// Blocks until the component is finished. False if it was dismissed, or there is no terminal to show it on.
  bool show(const Component& component) const {
    detail::ScopedHandlers handlers(connection());
    const std::string render = handlers.add([&](const detail::Invocation& frame) {
      return Json(component.render(static_cast<int>(frame.input["width"].integer())));
    });
    const std::string key = handlers.add([&](const detail::Invocation& press) {
      return Json{{"done", component.handle_key && !component.handle_key(key_from(press.input))}};
    });
    return open("show_component", {{"render", render}, {"key", key}}).boolean();
  }

  /// Sees each key before the editor does, and returns the keys that the editor gets instead.
  void filter_keys(std::function<std::vector<Key>(const Key&)> filter) const {
    call_with("register_key_filter", {}, [filter = std::move(filter)](const detail::Invocation& press) {
      std::vector<Json> keys;
      for (const Key& key : filter(key_from(press.input))) keys.push_back({{"name", key.name}, {"text", key.text}});
      return Json(keys);
    });
  }

  /// Empty text, or no lines, removes what is under `key`.
  void set_status(std::string_view key, std::string_view text) const {
    call("set_status", {{"key", key}, {"text", text}});
  }
  void set_styled_status(std::string_view key, const Line& line) const {
    call("set_status", {{"key", key}, {"line", line}});
  }
  void set_widget(std::string_view key, const Lines& lines, Placement placement = Placement::AboveEditor) const {
    const char* where = placement == Placement::AboveEditor ? "aboveEditor" : "belowEditor";
    call("set_widget", {{"key", key}, {"lines", lines}, {"placement", where}});
  }
  void set_working(const Working& working) const {
    call("set_working_indicator", {{"message", working.message},
                                   {"frames", working.frames},
                                   {"intervalMs", working.interval.count()},
                                   {"visible", working.visible}});
  }
  /// Sets the text that is shown in the place of hidden thinking. If it is empty, nothing is shown.
  void set_thinking_label(std::string_view text) const { call("set_thinking_label", {{"text", text}}); }
  /// `light` or `dark`; with an empty name, the terminal's background decides.
  void set_theme(std::string_view name) const { call("set_theme", {{"name", name}}); }
  void set_title(std::string_view title) const { call("set_title", {{"title", title}}); }
  void set_editor_text(std::string_view text) const { call("set_editor_text", {{"text", text}}); }
  std::string editor_text() const { return call("get_editor_text").string(); }

  /// `name` is the tool's name or the custom type. If `render` returns no lines, piso draws the subject itself.
  void add_renderer(Rendered kind, std::string_view name, std::function<Lines(const View&)> render) const {
    const char* const kind_name = kind == Rendered::ToolCall     ? "toolCall"
                                  : kind == Rendered::ToolResult ? "toolResult"
                                  : kind == Rendered::Message    ? "message"
                                                                 : "entry";
    register_renderer(kind_name, name, std::move(render));
  }
  /// Draws the footer in piso's place, whenever its facts or the width change, and after redraw().
  void set_footer(std::function<Lines(const View&)> render) const {
    register_renderer("footer", "", std::move(render));
  }
  /// Replaces the lines that piso shows when it starts. Call it in the plugin's constructor.
  void set_header(std::function<Lines(const View&)> render) const {
    register_renderer("header", "", std::move(render));
  }

 private:
  static Key key_from(const Json& json) { return {json["name"].string(), json["text"].string()}; }

  Json open(std::string_view method, Json parameters) const {
    for (const auto& [key, value] : limit_.members()) parameters = parameters.with(key, value);
    return call(method, parameters);
  }

  void register_renderer(std::string_view kind, std::string_view name, std::function<Lines(const View&)> render) const {
    call_with(
        "register_renderer", {{"kind", kind}, {"name", name}},
        [render = std::move(render)](const detail::Invocation& frame) {
          const Json& view = frame.input;
          return Json(render({view["subject"], static_cast<int>(view["width"].integer()), view["expanded"].boolean()}));
        });
  }

  Json limit_;
};

}  // namespace piso::sdk
