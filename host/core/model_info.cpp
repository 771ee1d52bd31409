#include "core/model_info.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/json.hpp"

namespace piso {
namespace {

constexpr std::array<std::string_view, 7> kLevelNames{"off", "minimal", "low", "medium", "high", "xhigh", "max"};

}  // namespace

std::string_view name_of(ThinkingLevel level) { return kLevelNames.at(static_cast<std::size_t>(level)); }

std::optional<ThinkingLevel> find_thinking_level(std::string_view name) {
  const auto* found = std::ranges::find(kLevelNames, name);
  if (found == kLevelNames.end()) return std::nullopt;
  return static_cast<ThinkingLevel>(found - kLevelNames.begin());
}

ThinkingLevel parse_thinking_level(std::string_view name) {
  if (const auto level = find_thinking_level(name)) return *level;
  throw Error("\"{}\" is not a thinking level; use one of {}", name, fmt::join(kLevelNames, ", "));
}

Cost ModelInfo::cost_of(const Usage& usage) const {
  const auto at = [](double per_million, std::int64_t tokens) {
    return per_million * static_cast<double>(tokens) / 1e6;
  };
  const auto next_tier = prices_above.lower_bound(usage.prompt());
  const Cost& rate = next_tier == prices_above.begin() ? price : std::prev(next_tier)->second;
  return {at(rate.input, usage.input), at(rate.output, usage.output), at(rate.cache_read, usage.cache_read),
          at(rate.cache_write, usage.cache_write)};
}

std::vector<ThinkingLevel> ModelInfo::thinking_levels() const {
  std::vector<ThinkingLevel> levels;
  for (std::size_t index = 0; reasoning && index < kLevelNames.size(); ++index) {
    const auto level = static_cast<ThinkingLevel>(index);
    const auto mapped = thinking_level_map.find(level);
    // The two highest levels exist only where the model names them.
    if (mapped != thinking_level_map.end() ? mapped->second.has_value() : level <= ThinkingLevel::High) {
      levels.push_back(level);
    }
  }
  return levels.empty() ? std::vector{ThinkingLevel::Off} : levels;
}

ThinkingLevel ModelInfo::clamp(ThinkingLevel wanted) const {
  const auto levels = thinking_levels();
  const auto at_least = std::ranges::lower_bound(levels, wanted);
  return at_least != levels.end() ? *at_least : levels.back();
}

Json to_json(const ModelInfo& model) {
  return {{"id", model.id},
          {"name", model.name.empty() ? model.id : model.name},
          {"api", model.api},
          {"provider", model.provider},
          {"baseUrl", model.base_url},
          {"reasoning", model.reasoning},
          {"input", model.accepts_images ? Json::array({"text", "image"}) : Json::array({"text"})},
          {"cost",
           {{"input", model.price.input},
            {"output", model.price.output},
            {"cacheRead", model.price.cache_read},
            {"cacheWrite", model.price.cache_write}}},
          {"contextWindow", model.context_window},
          {"maxTokens", model.max_tokens}};
}

}  // namespace piso
