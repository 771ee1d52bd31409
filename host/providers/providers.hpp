#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <thread>

#include "config/model_registry.hpp"
#include "core/model.hpp"

namespace piso {

struct ProviderOptions {
  std::function<Credentials(const std::stop_token&)> credentials;  ///< Asked for each request; may throw.
  Millis idle_timeout{300'000};                                    ///< Without any byte. 0 is no limit.
  std::string proxy;
  /// Lets a plugin answer for the mock. No value leaves the request to the mock itself.
  std::function<std::optional<Content>(const ModelRequest&, const std::stop_token&)> mock_responder;
  std::function<void(const std::string&)> debug;  ///< Takes the lines of the debug log; may be empty.
};

/// Loads in the background what the first request to that address would have to wait for. If that is nothing, the
/// result is no thread.
[[nodiscard]] std::jthread warm_up(std::string_view base_url);

/// Throws an Error if piso does not speak the model's `api`.
std::unique_ptr<Model> make_model(ModelInfo info, ProviderOptions options);

}  // namespace piso
