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

/// Something in the transcript that a plugin may want to draw itself.
struct Renderable {
  enum class Kind { ToolCall, ToolResult, Message, Entry };

  Kind kind;
  std::string name;  ///< The tool's name, or the custom type.
  RawJson subject;   ///< The arguments, result, message or entry.
  int width = 80;
  bool expanded = false;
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
  virtual void run_command(const std::string& /*name*/, const std::string& /*arguments*/, const std::stop_token&) {}

  virtual std::vector<Shortcut> shortcuts() const { return {}; }
  virtual void run_shortcut(const std::string& /*key*/, const std::stop_token&) {}

  virtual bool has_renderer(Renderable::Kind, const std::string& /*name*/) const { return false; }
  /// No value if the renderer fails or declines.
  virtual std::optional<StyledLines> render(const Renderable&, const std::stop_token&) { return std::nullopt; }

  /// Null unless a plugin answers for this model itself.
  virtual std::unique_ptr<Model> make_model(const ModelInfo&) { return nullptr; }
  virtual std::optional<Content> answer_for_mock(const ModelRequest&, const std::stop_token&) { return std::nullopt; }

  /// Loads every plugin anew; one that fails keeps its old code. Returns a message for each failure.
  virtual std::vector<std::string> reload(const std::stop_token&) { return {}; }
};

}  // namespace piso
