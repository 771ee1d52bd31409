// A plugin's handlers in the shapes that the loop knows.
#pragma once

#include <memory>
#include <optional>

#include "core/model.hpp"
#include "core/tool.hpp"
#include "plugins/registry.hpp"

namespace piso::plugins {

/// `definition` is what `register_tool` takes.
ToolPtr make_plugin_tool(PluginPtr plugin, const Json& definition);

/// Makes a model that a plugin's handler answers for. The handler is looked up for each request, so the model outlives
/// a reload.
std::unique_ptr<Model> make_plugin_model(const Registry& registry, ModelInfo info);

/// Returns the first answer that a mock responder gives, if any does.
std::optional<Content> ask_mock_responders(const Registry& registry, const ModelRequest& request,
                                           const std::stop_token& stop);

}  // namespace piso::plugins
