#pragma once

#include <cstdint>

#include "core/model.hpp"
#include "providers/formats/chat_dialect.hpp"

namespace piso {

/// Adds the fields that set a reasoning model's thinking level, for which nearly every server has a form of its own.
void add_chat_thinking(Json& settings, const ModelInfo& model, const ChatDialect& dialect, const ModelRequest& request,
                       std::int64_t max_tokens);

}  // namespace piso
