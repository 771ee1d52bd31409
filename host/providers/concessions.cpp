#include "providers/concessions.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <limits>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "base/text.hpp"
#include "providers/request/segment.hpp"

namespace piso {
namespace {

constexpr std::int64_t kLeastUsefulLimit = 1024;

/// The words of an error. `reasoning.summary` is one, and the full stop of a sentence is no part of any.
std::set<std::string> words_of_error(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_' && c != '.'; }, ' ');
  std::set<std::string> words;
  for (const std::string_view word : split(text, ' ')) words.emplace(word.substr(0, word.find_last_not_of('.') + 1));
  return words;
}

/// The largest number of the error that is below the refused limit, which is how servers name the one that they allow.
std::optional<std::int64_t> limit_named_in(const std::string& error, std::int64_t refused) {
  std::optional<std::int64_t> named;
  for (const std::string& word : words_of_error(error)) {
    std::int64_t number = 0;
    const bool is_number =
        std::from_chars(word.data(), word.data() + word.size(), number).ptr == word.data() + word.size();
    if (is_number && number >= kLeastUsefulLimit && number < refused && number > named) named = number;
  }
  return named;
}

/// Some servers count the output limit towards the window, and report the sum as an overflow.
bool limit_may_cause_overflow(const ProviderFailure& failure, const SentRequest& sent) {
  const std::int64_t window = sent.model.context_window;
  if (sent.prompt_tokens > window * 3 / 4) return false;
  return 2 * sent.prompt_tokens + sent.max_tokens + window / 8 > window ||
         words_of_error(failure.what()).contains(std::to_string(sent.max_tokens));
}

bool has_image(const Message& message) {
  const auto* result = message.as<ToolResultMessage>();
  const auto holds_one = [](const Content& content) {
    return std::ranges::any_of(content, [](const Block& block) { return std::holds_alternative<Image>(block); });
  };
  return result != nullptr ? holds_one(result->result.content) : holds_one(user_content_of(message));
}

/// The fields that a request can do without, the inner ones first. Those that say where the conversation may be sent
/// are never among them.
std::vector<std::string> optional_fields(const Json& settings) {
  constexpr std::array<std::string_view, 9> kNeeded{"stream",     "tools",           "tool_choice",
                                                    "toolConfig", "response_format", "text",
                                                    "provider",   "providerOptions", "output_config"};
  std::vector<std::string> names;
  for (const auto& [key, value] : settings.items()) {
    if (std::ranges::count(kNeeded, key) > 0) continue;
    if (value.is_object()) {
      for (const auto& inner : value.items()) names.insert(names.begin(), key + '.' + inner.key());
    }
    if (key != "generationConfig") names.push_back(key);
  }
  return names;
}

/// The caller of such a request has other ways to get what it wants, and has to hear of the refusal.
bool blames_constraint(const ProviderFailure& failure, const ModelRequest& request) {
  return (failure.has(Cause::ReplySchema) && !request.reply_schema.empty()) ||
         (failure.has(Cause::ForcedTool) && !request.forced_tool.empty()) ||
         (failure.has(Cause::Temperature) && request.temperature);
}

}  // namespace

Concessions Concessions::of_chatgpt_plan() {
  Concessions plan;
  plan.compat_["isChatGptPlan"] = true;
  plan.refused_fields_ = {"max_output_tokens",
                          "temperature",
                          "top_p",
                          "prompt_cache_retention",
                          "prompt_cache_options",
                          "previous_response_id",
                          "metadata",
                          "truncation",
                          "user",
                          "safety_identifier"};
  return plan;
}

std::optional<std::string> Concessions::concede(const ProviderFailure& failure, const SentRequest& sent) {
  if (failure.status == 401 || blames_constraint(failure, sent.request)) return std::nullopt;
  if (failure.has(Cause::WrongFormat)) {
    if (auto news = switch_format(sent)) return news;
  }
  if (failure.has(Cause::OutputLimit) || (failure.has(Cause::Overflow) && limit_may_cause_overflow(failure, sent))) {
    return lower_limit(failure, sent);
  }
  if (failure.has(Cause::Overflow) || failure.has(Cause::RateLimit) || failure.has(Cause::BadGeneration)) {
    return std::nullopt;
  }
  // Only the message counts, since the page that a proxy sends with a passing error may well speak of an image.
  if (causes_in(failure.what()).contains(Cause::Image)) {
    if (auto news = leave_out_images(sent)) return news;
  }
  if (failure.remedy != Remedy::None) return std::nullopt;
  if (failure.has(Cause::Signature)) return failure.status == 400 ? stop_replaying_thinking() : std::nullopt;
  if (failure.has(Cause::Summary) && refused_fields_.insert("reasoning.summary").second) {
    return "without a summary of its thinking";
  }
  if (failure.has(Cause::Thinking) && sent.model.reasoning) {
    without_thinking_ = true;
    return "without a thinking level";
  }
  return failure.has(Cause::Field) ? leave_out_field(failure, sent) : std::nullopt;
}

std::optional<std::string> Concessions::switch_format(const SentRequest& sent) {
  if (sent.model.fallback_api.empty()) return std::nullopt;
  uses_fallback_ = true;
  return "in the format " + sent.model.fallback_api;
}

std::optional<std::string> Concessions::lower_limit(const ProviderFailure& failure, const SentRequest& sent) {
  // Below this, a shorter prompt is the better cure for an overflow.
  const std::int64_t least = failure.has(Cause::Overflow) ? 2 * kLeastUsefulLimit : kLeastUsefulLimit;
  if (sent.max_tokens <= least) return std::nullopt;
  limit_ = failure.has(Cause::Overflow)
               ? std::max(least, sent.max_tokens / 4)
               : limit_named_in(failure.what(), sent.max_tokens).value_or(std::max(least, sent.max_tokens / 2));
  prompt_at_limit_ = sent.prompt_tokens;
  return fmt::format("for at most {} tokens", *limit_);
}

/// An error seldom says which image it means. The older ones go first, as the model has already seen them.
std::optional<std::string> Concessions::leave_out_images(const SentRequest& sent) {
  if (!sent.model.accepts_images) return std::nullopt;
  const Messages& messages = sent.request.messages;
  const auto last_reply = std::find_if(messages.rbegin(), messages.rend(),
                                       [](const MessagePtr& message) { return starts_segment(*message); });
  for (const auto end : {last_reply.base(), messages.end()}) {
    const std::size_t before = imageless_.size();
    for (auto message = messages.begin(); message != end; ++message) {
      if (has_image(**message)) imageless_.insert(*message);
    }
    if (imageless_.size() > before) return end == messages.end() ? "without the images" : "without the earlier images";
  }
  return std::nullopt;
}

std::optional<std::string> Concessions::leave_out_field(const ProviderFailure& failure, const SentRequest& sent) {
  const std::set<std::string> words = words_of_error(replace_all(failure.body, "reasoningEffort", "reasoning_effort"));
  if (sent.settings.contains("max_tokens") && words.contains("max_completion_tokens") &&
      compat_.emplace("maxTokensField", "max_completion_tokens").second) {
    return "with max_completion_tokens";
  }
  for (const std::string& name : optional_fields(sent.settings)) {
    if (words.contains(name) && refused_fields_.insert(name).second) return "without " + name;
  }
  if (!contains(failure.body, "reasoning")) return std::nullopt;
  compat_["requiresReasoningContentOnAssistantMessages"] = false;
  return stop_replaying_thinking();
}

std::optional<std::string> Concessions::stop_replaying_thinking() {
  if (!compat_.emplace("supportsReasoningReplay", false).second) return std::nullopt;
  return "without its earlier thinking";
}

ModelInfo Concessions::applied_to(ModelInfo model) const {
  if (uses_fallback_) model.api = std::exchange(model.fallback_api, {});
  if (without_thinking_) model.reasoning = false;
  if (!compat_.empty()) {
    Json compat = model.compat.empty() ? Json::object() : from_raw(model.compat);
    compat.update(compat_);
    model.compat = to_raw(compat);
  }
  return model;
}

void Concessions::remove_refused_fields(Json& settings) const {
  for (const std::string& name : refused_fields_) {
    const std::size_t dot = name.find('.');
    const std::string outer = name.substr(0, dot);
    if (dot != std::string::npos && field(settings, outer).is_object()) settings[outer].erase(name.substr(dot + 1));
    if (dot == std::string::npos || field(settings, outer).empty()) settings.erase(outer);
  }
}

std::int64_t Concessions::highest_limit(std::int64_t prompt_tokens) {
  if (prompt_tokens < prompt_at_limit_) limit_.reset();
  return limit_.value_or(std::numeric_limits<std::int64_t>::max());
}

}  // namespace piso
