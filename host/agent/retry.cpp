#include "agent/retry.hpp"

#include <algorithm>

namespace piso {

std::optional<Millis> retry_delay(const RetrySettings& settings, const ModelReply& reply, int attempt) {
  if (reply.remedy != Remedy::Retry || !settings.enabled || attempt > settings.max_retries) return std::nullopt;
  Millis backoff = settings.base_delay;
  for (int earlier = 1; earlier < attempt && backoff < settings.max_delay; ++earlier) backoff *= 2;
  return std::min(std::max(backoff, reply.retry_after.value_or(Millis{})), settings.max_delay);
}

ModelReply complete_with_retries(Model& model, const ModelRequest& request, const RetrySettings& settings,
                                 const std::stop_token& stop) {
  Usage spent;
  for (int attempt = 1;; ++attempt) {
    ModelReply reply = model.complete(request, {}, stop);
    reply.message.usage = spent += reply.message.usage;
    const auto delay = retry_delay(settings, reply, attempt);
    if (!delay) return reply;
    if (!sleep_for(*delay, stop)) {
      reply.message.stop_reason = StopReason::Aborted;
      return reply;
    }
  }
}

}  // namespace piso
