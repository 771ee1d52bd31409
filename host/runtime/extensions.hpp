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
  std::string argument_hint;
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
  /// Whether a plugin of this name is installed, but left out by the settings or the command line.
  virtual bool is_turned_off(const std::string& /*plugin*/) const { return false; }

  /// A tool with the name of a built-in one replaces it. The tools and the sections are fetched before every request.
  virtual Tools tools() const { return {}; }
  virtual std::vector<std::string> prompt_sections() const { return {}; }

  virtual std::vector<CommandInfo> commands() const { return {}; }
  /// Returns false if the command failed. The user has then been told why.
  virtual bool run_command(const std::string& /*name*/, const std::string& /*arguments*/, const std::stop_token&) {
    return false;
  }

  virtual bool has_completer(std::string_view /*before_caret*/) const { return false; }
  virtual Suggestions complete(std::string_view /*before_caret*/, const std::stop_token&) { return {}; }

  virtual bool has_key_filter() const { return false; }
  /// Returns the keys that the editor gets in the place of `key`.
  virtual std::vector<KeyPress> filter_key(const KeyPress& key, const std::stop_token&) { return {key}; }

  virtual std::vector<Shortcut> shortcuts() const { return {}; }
  virtual void run_shortcut(const std::string& /*key*/, const std::stop_token&) {}

  virtual bool has_renderer(Renderable::Kind, const std::string& /*name*/) const { return false; }
  /// Returns no value if the renderer fails or declines.
  virtual std::optional<StyledLines> render(const Renderable&, const std::stop_token&) { return std::nullopt; }

  /// Returns null unless a plugin answers this model's requests itself.
  virtual std::unique_ptr<Model> make_model(const ModelInfo&) { return nullptr; }
  virtual std::optional<Content> answer_for_mock(const ModelRequest&, const std::stop_token&) { return std::nullopt; }

  /// Is called when the Ui has been replaced, so that the new one can be given the statuses and widgets.
  virtual void ui_changed() {}

  /// Loads every plugin anew; one that fails keeps its old code. Returns a message for each failure.
  virtual std::vector<std::string> reload(const std::stop_token&) { return {}; }
};

}  // namespace piso
