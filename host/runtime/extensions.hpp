#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "agent/event_bus.hpp"
#include "base/files.hpp"
#include "core/model.hpp"
#include "core/tool.hpp"
#include "core/ui.hpp"

namespace piso {

struct CommandInfo {
  std::string name;  ///< Without the slash.
  std::string description;
  std::string source;  ///< extension, prompt or skill
  Path path;
};

struct Shortcut {
  std::string key;  ///< A KeyPress name.
  std::string description;
};

/// Something on the screen that a plugin may want to draw itself.
struct Renderable {
  enum class Kind { ToolCall, ToolResult, Message, Entry, Header, Footer };

  Kind kind;
  std::string name;  ///< The tool's name, or the custom type; empty for the header and the footer.
  RawJson subject;   ///< The arguments, result, message, entry or facts.
  int width = 80;
  bool expanded = false;
};

inline constexpr auto kRenderedKindNames = enum_names<Renderable::Kind>({{Renderable::Kind::ToolCall, "toolCall"},
                                                                         {Renderable::Kind::ToolResult, "toolResult"},
                                                                         {Renderable::Kind::Message, "message"},
                                                                         {Renderable::Kind::Entry, "entry"},
                                                                         {Renderable::Kind::Header, "header"},
                                                                         {Renderable::Kind::Footer, "footer"}});

/// What a plugin offers in the place of the editor's text from `start` up to the caret.
struct Suggestions {
  struct Item {
    std::string value;
    std::string description;
  };

  std::size_t start = 0;
  std::vector<Item> items;
};

/// What plugins add to the runtime, which thus needs no knowledge of how they load. The defaults are those of no
/// plugins. Thread-safe; the methods that take a stop token run plugin code and may block.
class Extensions : public EventHandlers {
 public:
  virtual std::vector<std::string> plugin_names() const { return {}; }

  /// One with the name of a built-in tool replaces it. Asked before every request, as are the sections.
  virtual Tools tools() const { return {}; }
  virtual std::vector<std::string> prompt_sections() const { return {}; }

  virtual std::vector<CommandInfo> commands() const { return {}; }
  /// False if the command failed, which has then been reported.
  virtual bool run_command(const std::string& /*name*/, const std::string& /*arguments*/, const std::stop_token&) {
    return false;
  }

  virtual bool has_completer(std::string_view /*before_caret*/) const { return false; }
  virtual Suggestions complete(std::string_view /*before_caret*/, const std::stop_token&) { return {}; }

  virtual bool has_key_filter() const { return false; }
  /// The keys that the editor gets for one that was pressed.
  virtual std::vector<KeyPress> filter_key(const KeyPress& key, const std::stop_token&) { return {key}; }

  virtual std::vector<Shortcut> shortcuts() const { return {}; }
  virtual void run_shortcut(const std::string& /*key*/, const std::stop_token&) {}

  virtual bool has_renderer(Renderable::Kind, const std::string& /*name*/) const { return false; }
  /// No value if the renderer fails or declines.
  virtual std::optional<StyledLines> render(const Renderable&, const std::stop_token&) { return std::nullopt; }

  /// Null unless a plugin answers for this model itself.
  virtual std::unique_ptr<Model> make_model(const ModelInfo&) { return nullptr; }
  virtual std::optional<Content> answer_for_mock(const ModelRequest&, const std::stop_token&) { return std::nullopt; }

  /// Another Ui has taken over, which has not seen the statuses and widgets.
  virtual void ui_changed() {}

  /// Loads every plugin anew; one that fails keeps its old code. Returns a message for each failure.
  virtual std::vector<std::string> reload(const std::stop_token&) { return {}; }
};

}  // namespace piso
