#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/message.hpp"

namespace piso {

enum class ThinkingLevel { Off, Minimal, Low, Medium, High, XHigh, Max };

std::string_view name_of(ThinkingLevel level);
/// Throws an Error that lists the levels.
ThinkingLevel parse_thinking_level(std::string_view name);
std::optional<ThinkingLevel> find_thinking_level(std::string_view name);

/// What is known of a model. It holds no credentials, so it may be shown and logged.
struct ModelInfo {
  std::string provider;
  std::string id;
  std::string name;
  std::string api;  ///< The wire format, such as `openai-completions`.
  std::string base_url;
  std::int64_t context_window = 128'000;
  std::int64_t max_tokens = 16'384;
  bool reasoning = false;
  bool accepts_images = false;
  Cost price;                                 ///< Per million tokens.
  std::map<std::int64_t, Cost> prices_above;  ///< Those of a request whose prompt has more than so many tokens.
  /// The provider's own word for a level; no value where the model lacks the level.
  std::map<ThinkingLevel, std::optional<std::string>> thinking_level_map;
  RawJson compat;           ///< pi's switches for servers that deviate; read by the wire formats.
  RawJson sampling_params;  ///< Extra fields for every request.
  std::map<ThinkingLevel, RawJson> sampling_params_by_level;
  std::map<ThinkingLevel, std::int64_t> thinking_budgets;  ///< The user's own, in tokens.
  std::string deployment;                                  ///< The server's name for the model, where that is not `id`.
  std::string fallback_api;  ///< Is tried if the server turns out not to serve the model in `api`.
  bool long_cache = false;   ///< The provider is asked to keep the prompt cached for longer than usual.

  /// `provider/id`
  std::string reference() const { return provider + '/' + id; }
  Cost cost_of(const Usage& usage) const;
  std::vector<ThinkingLevel> thinking_levels() const;
  /// The level that the model has and that is nearest to `wanted`.
  ThinkingLevel clamp(ThinkingLevel wanted) const;
};

Json to_json(const ModelInfo& model);

}  // namespace piso
