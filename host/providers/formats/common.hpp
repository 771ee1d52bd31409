// What the encoders share.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/model.hpp"
#include "providers/http/http_client.hpp"

namespace piso {

/// Whether the model's provider has this id, or its server this domain.
bool is_served_by(const ModelInfo& model, std::string_view provider, std::string_view domain);

/// The provider's word for the level that a request gets. No value when that is off and the model has no word for it.
std::optional<std::string> effort_of(const ModelInfo& model, const ModelRequest& request);
bool thinks(const ModelInfo& model, const ModelRequest& request);
/// The temperature to send, if any.
std::optional<double> temperature_of(const ModelInfo& model, const ModelRequest& request);

HttpHeaders bearer_headers(const std::string& api_key);
std::string data_url(const Image& image);
/// Providers refuse a schema that does not say that it is an object with properties.
Json parameters_of(const ToolSpec& tool);
/// A signature that holds JSON; null for any other.
Json signature_json(const std::string& signature);

}  // namespace piso
