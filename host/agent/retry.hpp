#pragma once

#include <optional>
#include <stop_token>

#include "config/settings.hpp"
#include "core/model.hpp"

namespace piso {

/// How long to wait before retry number `attempt`, counted from 1. No value if there should be none.
std::optional<Millis> retry_delay(const RetrySettings& settings, const ModelReply& reply, int attempt);

/// Retries without emitting events. The usage of the reply covers every attempt.
ModelReply complete_with_retries(Model& model, const ModelRequest& request, const RetrySettings& settings,
                                 const std::stop_token& stop);

}  // namespace piso
