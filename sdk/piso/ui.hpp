#pragma once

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
  Json subject;
  int width;
  bool expanded;
};

enum class Placement { AboveEditor, BelowEditor };

class Ui : public detail::Api {
 public:
  using Api::Api;

  /// Whether someone can answer a dialog. If not, dialogs are dismissed at once.
  bool is_interactive() const { return call("get_info")["hasUI"].boolean(); }

  void notify(std::string_view message) const { call("notify", {{"message", message}}); }
  /// Where there is no terminal, the user gets the plain text.
  template <typename = void>  // A template loses a tie, so `notify({})` means the text.
  void notify(const Lines& lines) const {
    call("notify", {{"message", plain_text(lines)}, {"lines", lines}});
  }
  void warn(std::string_view message) const { call("notify", {{"message", message}, {"severity", "warning"}}); }
  void error(std::string_view message) const { call("notify", {{"message", message}, {"severity", "error"}}); }

  // Dialogs block. No value means that one was dismissed.
  std::optional<std::string> select(std::string_view title, const std::vector<std::string>& options) const {
    return call("select", {{"title", title}, {"options", options}}).optional_string();
  }
  bool confirm(std::string_view title, std::string_view message) const {
    return call("confirm", {{"title", title}, {"message", message}}).boolean();
  }
  std::optional<std::string> input(std::string_view title, std::string_view placeholder = {}) const {
    return call("input", {{"title", title}, {"placeholder", placeholder}}).optional_string();
  }
  std::optional<std::string> editor(std::string_view title, std::string_view prefill = {}) const {
    return call("editor", {{"title", title}, {"prefill", prefill}}).optional_string();
  }

  /// Blocks until the component is finished. False if it was stopped, or there is no terminal to show it on.
  bool show(const Component& component) const {
    detail::ScopedHandlers handlers(connection());
    const std::string render = handlers.add([&](const detail::Invocation& frame) {
      return Json(component.render(static_cast<int>(frame.input["width"].integer())));
    });
    const std::string key = handlers.add([&](const detail::Invocation& press) {
      return Json{{"done", !component.handle_key({press.input["name"].string(), press.input["text"].string()})}};
    });
    return call("show_component", {{"render", render}, {"key", key}}).boolean();
  }

  /// Empty text, or no lines, removes what is under `key`.
  void set_status(std::string_view key, std::string_view text) const {
    call("set_status", {{"key", key}, {"text", text}});
  }
  void set_widget(std::string_view key, const Lines& lines, Placement placement = Placement::AboveEditor) const {
    const char* where = placement == Placement::AboveEditor ? "aboveEditor" : "belowEditor";
    call("set_widget", {{"key", key}, {"lines", lines}, {"placement", where}});
  }
  void set_title(std::string_view title) const { call("set_title", {{"title", title}}); }
  void set_editor_text(std::string_view text) const { call("set_editor_text", {{"text", text}}); }
  std::string editor_text() const { return call("get_editor_text").string(); }

  /// `name` is the tool's name or the custom type. No lines leave the drawing to piso.
  void add_renderer(Rendered kind, std::string_view name, std::function<Lines(const View&)> render) const {
    const Json kinds = Json::array({"toolCall", "toolResult", "message", "entry"});
    call_with(
        "register_renderer", {{"kind", kinds.items()[static_cast<std::size_t>(kind)]}, {"name", name}},
        [render = std::move(render)](const detail::Invocation& frame) {
          const Json& view = frame.input;
          return Json(render({view["subject"], static_cast<int>(view["width"].integer()), view["expanded"].boolean()}));
        });
  }
};

}  // namespace piso::sdk
