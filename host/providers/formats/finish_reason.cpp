#include "providers/formats/finish_reason.hpp"

#include <algorithm>
#include <initializer_list>
#include <string>

#include <fmt/core.h>

#include "base/text.hpp"

namespace piso {

std::optional<Ending> ending_for(std::string_view reason) {
  // Google's compatible endpoint joins two, as in `content_filter: RECITATION`.
  const std::string lower = to_lower(reason);
  const auto is_among = [parts = split(lower, ':')](std::initializer_list<std::string_view> names) {
    return std::ranges::any_of(parts, [&](std::string_view part) { return std::ranges::count(names, trim(part)) > 0; });
  };
  if (is_among({"error", "abort", "network_error", "insufficient_system_resource", "server_error", "repetition",
                "timeout", "function_call_filter", "malformed_function_call", "malformed_response",
                "unexpected_tool_call"})) {
    throw stopped_by_server(Remedy::Retry, reason);
  }
  if (is_among({"content_filter", "sensitive", "safety", "refusal", "recitation", "prohibited_content", "blocklist",
                "spii"})) {
    throw stopped_by_server(Remedy::None, reason);
  }
  if (is_among({"model_length", "model_context_window_exceeded"})) throw stopped_by_server(Remedy::Compact, reason);
  if (is_among({"length", "max_tokens", "continuation"})) return Ending::OutputLimit;
  if (is_among({"stop"})) return Ending::Complete;
  return std::nullopt;
}

ProviderFailure stopped_by_server(Remedy remedy, std::string_view reason) {
  return {remedy, fmt::format("the server stopped the reply, with the reason \"{}\"", one_line(reason, 200))};
}

}  // namespace piso
