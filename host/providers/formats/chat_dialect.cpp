#include "providers/formats/chat_dialect.hpp"

#include <algorithm>
#include <array>

#include "base/json.hpp"
#include "base/text.hpp"
#include "providers/formats/common.hpp"

namespace piso {
namespace {

/// Their chat templates are as strict as Mistral's own service, whoever serves them.
bool is_mistral_model(const std::string& id) {
  constexpr std::array kFamilies{"mistral", "mixtral", "ministral", "codestral", "devstral", "magistral", "pixtral"};
  return std::ranges::any_of(kFamilies, [name = to_lower(id)](const char* family) { return contains(name, family); });
}

/// These refuse `max_tokens`, also behind a gateway.
bool is_openai_model(std::string_view id) {
  return (id.starts_with("gpt-") && !id.starts_with("gpt-oss")) || id.starts_with("o1") || id.starts_with("o3") ||
         id.starts_with("o4");
}

}  // namespace

ChatDialect::ChatDialect(const ModelInfo& model) {
  // By address alone: OPENAI_BASE_URL puts any server under the name of this provider.
  const bool openai = is_served_by(model, {}, "openai.com");
  const bool openrouter = is_served_by(model, "openrouter", "openrouter.ai");
  const bool deepseek = is_served_by(model, "deepseek", "deepseek.com");
  const bool gemini = is_served_by(model, "google", "generativelanguage.googleapis.com");
  const bool mistral = is_served_by(model, "mistral", "mistral.ai");
  const bool xai = is_served_by(model, "xai", "x.ai");
  const bool zai = is_served_by(model, "zai", "z.ai") || is_served_by(model, "zai-coding-cn", "bigmodel.cn");
  const bool together = is_served_by(model, "together", "together.ai") || is_served_by(model, {}, "together.xyz");
  const bool ling = is_served_by(model, "ant-ling", "ant-ling.com");
  const bool refuses_effort = xai || zai || together || ling || is_served_by(model, "moonshotai", "moonshot.ai") ||
                              is_served_by(model, "moonshotai-cn", "moonshot.cn") ||
                              is_served_by(model, "nvidia", "nvidia.com") ||
                              is_served_by(model, "cloudflare-ai-gateway", "gateway.ai.cloudflare.com");
  const bool mistral_template = mistral || is_mistral_model(model.id);

  const Json compat = from_raw(model.compat);
  const auto flag = [&compat](std::string_view key, bool usual) { return bool_field(compat, key, usual); };
  const auto word = [&compat](std::string_view key, std::string_view usual) {
    return string_field(compat, key, usual);
  };

  system_role = model.reasoning && flag("supportsDeveloperRole", openai) ? "developer" : "system";
  max_tokens_field =
      word("maxTokensField", openai || is_openai_model(model.id) ? "max_completion_tokens" : "max_tokens");
  thinking_format = word("thinkingFormat", openrouter                                    ? "openrouter"
                                           : deepseek || ling                            ? "deepseek"
                                           : zai                                         ? "zai"
                                           : together                                    ? "together"
                                           : mistral && model.thinking_level_map.empty() ? "prompt-mode"
                                                                                         : "openai");
  budget_field =
      word("thinkingTokenBudgetField", flag("supportsThinkingTokenBudget", false) ? "thinking_token_budget" : "");
  sends_store = flag("supportsStore", openai);
  asks_for_long_cache = model.long_cache && !mistral && !gemini;
  const std::string cache_key_mode = word("promptCacheKeyMode", "auto");
  sends_cache_key = cache_key_mode == "auto" ? openai || mistral || asks_for_long_cache : cache_key_mode == "enabled";
  sends_effort = flag("supportsReasoningEffort", !refuses_effort);
  asks_for_usage = flag("supportsUsageInStreaming", !mistral);
  marks_cache =
      word("cacheControlFormat", openrouter && model.id.starts_with("anthropic/") ? "anthropic" : "") == "anthropic";
  reports_finish = flag("supportsFinishReason", true);
  needs_reasoning = flag("requiresReasoningContentOnAssistantMessages", deepseek && model.reasoning);
  needs_thinking_as_text = flag("requiresThinkingAsText", false);
  is_gemini = gemini;
  needs_tools_with_calls = flag("requiresToolsWithToolHistory", false);
  streams_calls_on_request = flag("zaiToolStream", false);
  needs_short_call_ids = flag("requiresMistralToolIds", mistral_template);
  needs_result_name = flag("requiresToolResultName", mistral);
  needs_reply_text = flag("requiresNonNullAssistantContent", false);
  needs_alternation = flag("requiresAssistantAfterToolResult", mistral_template);
}

}  // namespace piso
