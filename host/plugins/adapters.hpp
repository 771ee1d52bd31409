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

/// A model whose provider's handler answers. It looks that up for each request, so it outlives a reload.
std::unique_ptr<Model> make_plugin_model(const Registry& registry, ModelInfo info);

/// The first answer that a mock responder gives.
std::optional<Content> ask_mock_responders(const Registry& registry, const ModelRequest& request,
                                           const std::stop_token& stop);

}  // namespace piso::plugins
