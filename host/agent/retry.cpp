#include "agent/retry.hpp"

#include <algorithm>

namespace piso {
namespace {

/// A server that asks for more has run out of a quota, and the user should hear of that instead of waiting.
constexpr Millis kLongestRequestedWait = std::chrono::minutes(15);

}  // namespace

std::optional<Millis> retry_delay(const RetrySettings& settings, const ModelReply& reply, int attempt) {
  if (reply.remedy != Remedy::Retry || !settings.enabled || attempt > settings.max_retries) return std::nullopt;
  if (reply.retry_after > std::max(settings.max_delay, kLongestRequestedWait)) return std::nullopt;
  Millis backoff = settings.base_delay;
  for (int earlier = 1; earlier < attempt && backoff < settings.max_delay; ++earlier) backoff *= 2;
  return std::max(std::min(backoff, settings.max_delay), reply.retry_after.value_or(Millis{}));
}

ModelReply complete_with_retries(Model& model, const ModelRequest& request, const RetrySettings& settings,
                                 const std::stop_token& stop) {
  Usage spent;
  for (int attempt = 1;; ++attempt) {
    ModelReply reply = model.complete(request, {}, stop);
    spent += reply.message.usage;
    reply.message.usage = spent;
    const auto delay = retry_delay(settings, reply, attempt);
    if (!delay) return reply;
    if (!sleep_for(*delay, stop)) {
      reply.message.stop_reason = StopReason::Aborted;
      return reply;
    }
  }
}

}  // namespace piso
