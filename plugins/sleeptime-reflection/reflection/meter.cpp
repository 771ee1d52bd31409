#include "reflection/meter.hpp"

namespace sleeptime {

void Meter::count(const Json& reply, std::int64_t sent_tokens) {
  const Json usage = reply["usage"];
  const std::int64_t counted = usage["input"].integer() + usage["cacheRead"].integer() + usage["cacheWrite"].integer();
  if (counted == 0 && reply["stopReason"] == "error") return;
  const std::int64_t tokens = (counted > 0 ? counted : sent_tokens) + usage["output"].integer();
  spent_ += tokens;
  assignment_.on_spend(tokens);

  // Ollama, for one, drops the start of a prompt that exceeds its context and says nothing.
  if (sent_tokens > 4000 && counted > 0 && 2 * counted < sent_tokens) {
    cut_ = fmt::format("it counted {} of about {} tokens", counted, sent_tokens);
  }
}

void Meter::require_whole_prompts() const {
  if (cut_.empty()) return;
  fail("the server cut the prompt: {}; raise its context size, or lower contextWindow in models.json", cut_);
}

}  // namespace sleeptime
