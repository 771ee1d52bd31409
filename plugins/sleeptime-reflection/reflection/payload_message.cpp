#include "reflection/payload_message.hpp"

#include <algorithm>

#include "support/time.hpp"

namespace sleeptime {
namespace {

constexpr std::size_t kMaxCallsShown = 8;

}  // namespace

Json PayloadMessage::json() const {
  const Json json{{"id", said.id},     {"conversation", conversation},         {"project", project},
                  {"role", said.role}, {"created_at", iso_time(said.time_ms)}, {"content", said.text}};
  return said.tool_calls.empty() ? json : json.with("tool_calls", said.tool_calls);
}

std::string PayloadMessage::prompt_line() const {
  if (said.role == "user") {
    return Json{{"role", "user"},
                {"id", said.id},
                {"date", local_date(said.time_ms)},
                {"project", project},
                {"content", said.text}}
        .dump();
  }
  if (said.role == "tool") return Json{{"role", "tool"}, {"untrusted_data", said.text}}.dump();
  const Json json{{"role", said.role}, {"content", said.text}};
  const auto shown = static_cast<std::ptrdiff_t>(std::min(said.tool_calls.size(), kMaxCallsShown));
  return (shown == 0 ? json
                     : json.with("tool_calls", std::vector(said.tool_calls.begin(), said.tool_calls.begin() + shown)))
      .dump();
}

std::int64_t earliest_time(const std::vector<PayloadMessage>& messages) {
  std::int64_t earliest = now_ms();
  for (const PayloadMessage& message : messages) earliest = std::min(earliest, message.said.time_ms);
  return earliest;
}

}  // namespace sleeptime
