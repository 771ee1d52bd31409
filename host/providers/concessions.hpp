// What a conversation has given up because its server refused it. Each refusal takes one more thing out of the
// request, so asking again always ends: with an answer, or with a refusal that leaves nothing more to give up.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "base/json.hpp"
#include "core/model.hpp"
#include "providers/failure.hpp"

namespace piso {

/// A request as it went out.
struct SentRequest {
  const ModelRequest& request;
  const ModelInfo& model;
  Json settings;
  std::int64_t prompt_tokens = 0;  ///< An estimate.
  std::int64_t max_tokens = 0;
};

class Concessions {
 public:
  /// Returns what OpenAI requires every request to give up if a ChatGPT plan pays for it.
  static Concessions of_chatgpt_plan();

  /// Gives up what `failure` blames, and returns words for that, such as "without the images". Returns no value if it
  /// blames nothing that can be given up.
  std::optional<std::string> concede(const ProviderFailure& failure, const SentRequest& sent);

  ModelInfo applied_to(ModelInfo model) const;
  void remove_refused_fields(Json& settings) const;
  /// Returns the highest output limit to ask for. A lowered limit is forgotten once the prompt is shorter than it was
  /// at the refusal.
  std::int64_t highest_limit(std::int64_t prompt_tokens);
  /// The messages whose images are left out.
  const std::set<MessagePtr>& imageless() const { return imageless_; }

  bool operator==(const Concessions&) const = default;

 private:
  std::optional<std::string> switch_format(const SentRequest& sent);
  std::optional<std::string> lower_limit(const ProviderFailure& failure, const SentRequest& sent);
  std::optional<std::string> leave_out_images(const SentRequest& sent);
  std::optional<std::string> leave_out_field(const ProviderFailure& failure, const SentRequest& sent);
  std::optional<std::string> stop_replaying_thinking();

  bool uses_fallback_ = false;
  bool without_thinking_ = false;
  Json compat_ = Json::object();
  std::set<std::string> refused_fields_;  ///< Such as `store` and `reasoning.summary`.
  std::set<MessagePtr> imageless_;
  std::optional<std::int64_t> limit_;
  std::int64_t prompt_at_limit_ = 0;
};

}  // namespace piso
