// What the encoders share.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/model.hpp"
#include "providers/http/http_client.hpp"
#include "providers/request/segment.hpp"

namespace piso {

/// Gemini signs the first call of a reply, and documents this stand-in for a call that it did not make.
inline constexpr std::string_view kStandInSignature = "skip_thought_signature_validator";

/// Whether the model's provider has this id, or its server this domain.
bool is_served_by(const ModelInfo& model, std::string_view provider, std::string_view domain);
const std::string& name_on_wire(const ModelInfo& model);

/// The provider's word for the level that a request gets. No value when that is off and the model has no word for it.
std::optional<std::string> effort_of(const ModelInfo& model, const ModelRequest& request);
bool thinks(const ModelInfo& model, const ModelRequest& request);
/// The tokens to think for, if any. They come out of `max_tokens`, and leave room for the answer.
std::optional<std::int64_t> thinking_budget(const ModelInfo& model, const ModelRequest& request,
                                            std::int64_t max_tokens);
/// The temperature to send, if any.
std::optional<double> temperature_of(const ModelInfo& model, const ModelRequest& request);

HttpHeaders bearer_headers(const std::string& api_key);
/// What lets the provider send a conversation to the machine that has it cached.
HttpHeaders session_headers(const ModelInfo& model, const std::string& session_id);
/// Anthropic's marker of a prefix to cache.
Json cache_control(const ModelInfo& model);

Content images_in(const Content& content);
/// Returns a result's images after a line that names the call, for formats in which they must follow the result.
Content labelled_images(const AnsweredCall& answered);
std::string data_url(const Image& image);
/// Returns the tool's schema with `type` and `properties` filled in, since providers refuse one without them.
Json parameters_of(const ToolSpec& tool);
/// Parses a signature that holds JSON. Returns null for any other.
Json signature_json(const std::string& signature);

}  // namespace piso
