#pragma once

#include <string>

#include "core/model_info.hpp"

namespace piso {

/// How one server deviates from OpenAI's chat completions. Servers refuse fields that they do not know, so the
/// default is to send the least. Well-known providers are recognised; the model's `compat` has the last word.
struct ChatDialect {
  explicit ChatDialect(const ModelInfo& model);

  std::string system_role;
  std::string max_tokens_field;
  std::string thinking_format;
  std::string budget_field;  ///< Empty if the server takes no budget for thinking.
  bool is_gemini;
  bool sends_store;
  bool sends_cache_key;
  bool sends_effort;
  bool asks_for_usage;
  bool asks_for_long_cache;
  bool streams_calls_on_request;
  bool marks_cache;
  bool reports_finish;
  bool needs_reasoning;  ///< In every reply that is sent back, even if empty.
  bool needs_thinking_as_text;
  bool needs_tools_with_calls;  ///< A list, even an empty one, once the conversation has calls.
  bool needs_short_call_ids;
  bool needs_result_name;
  bool needs_reply_text;
  bool needs_alternation;  ///< A user's message may follow only the system's or the assistant's.
};

}  // namespace piso
