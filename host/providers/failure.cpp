#include "providers/failure.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "providers/http/url.hpp"

namespace piso {
namespace {

constexpr std::size_t kMaxExplanationBytes = 600;

std::set<Cause> causes_of(int status, std::string_view body) {
  std::set<Cause> causes = causes_in(body);
  if (status != 0) causes.erase(Cause::Transient);  // The status knows better than these common words.
  if (status == 408 || status == 409 || status == 425 || (status >= 500 && status != 501)) {
    causes.insert(Cause::Transient);
  }
  if (status == 402) causes.insert(Cause::NoCredit);
  if (status == 404 || status == 405 || status == 501) causes.insert(Cause::WrongFormat);
  if (status == 413) causes.insert(Cause::Overflow);
  if (status == 429) causes.insert(Cause::RateLimit);
  if (causes.contains(Cause::RateLimit)) causes.erase(Cause::Overflow);  // A limit on tokens a minute sounds like one.
  return causes;
}

/// The order matters, as some servers report an overflow as a 500.
Remedy remedy_for(int status, const std::set<Cause>& causes) {
  if (status == 401 || causes.contains(Cause::NoCredit)) return Remedy::None;
  if (causes.contains(Cause::Overflow)) return Remedy::Compact;
  if (causes.contains(Cause::OutputLimit)) return Remedy::None;
  const bool is_transient =
      causes.contains(Cause::RateLimit) || causes.contains(Cause::Transient) || causes.contains(Cause::BadGeneration);
  return is_transient ? Remedy::Retry : Remedy::None;
}

ProviderFailure judged_failure(int status, std::string_view body, const std::string& message) {
  std::set<Cause> causes = causes_of(status, body);
  ProviderFailure failure(remedy_for(status, causes), message);
  failure.causes = std::move(causes);
  failure.body = body;
  if (status == 401 || failure.has(Cause::RateLimit) || failure.has(Cause::BadGeneration)) return failure;
  if (failure.has(Cause::ReplySchema)) failure.refused.insert(Feature::ReplySchema);
  if (failure.has(Cause::ForcedTool)) failure.refused.insert(Feature::ForcedTool);
  if (failure.has(Cause::Temperature)) failure.refused.insert(Feature::Temperature);
  return failure;
}

/// The object in `body` that describes the error, out of its wrappings. Null if `body` is not JSON.
Json error_object(std::string_view body) {
  try {
    Json json = parse_json(body);
    if (json.is_array() && !json.empty()) json = Json(json.front());
    return field(json, "error").is_object() ? field(json, "error") : json;
  } catch (const Error&) {
    return {};
  }
}

std::string_view page_title(std::string_view html) {
  constexpr std::string_view kOpening = "<title>";
  const std::size_t start = html.find(kOpening);
  if (start == std::string_view::npos) return html;
  html.remove_prefix(start + kOpening.size());
  return html.substr(0, html.find('<'));
}

std::string message_in(const Json& error, std::string_view body) {
  for (const std::string_view key : {"message", "error", "detail"}) {
    if (std::string message = string_field(error, key); !message.empty()) return message;
  }
  return std::string(page_title(body));
}

std::string explanation_of(const Json& error, std::string_view body) {
  std::string text = message_in(error, body);
  // A gateway says little itself, and passes on what the provider behind it said.
  if (const std::string upstream = string_field(field(error, "metadata"), "raw"); !upstream.empty()) {
    text += ": " + message_in(error_object(upstream), upstream);
  }
  return one_line(text, kMaxExplanationBytes);
}

std::optional<Millis> parse_delay(std::string_view text, double unit_ms) {
  constexpr double kYearMs = 365 * 86'400e3;
  double count = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), count).ec != std::errc{} || !(count >= 0)) return {};
  return Millis(static_cast<std::int64_t>(std::min(count * unit_ms, kYearMs)));
}

std::optional<Millis> requested_delay(const std::map<std::string, std::string>& headers, const Json& error) {
  if (const auto found = headers.find("retry-after-ms"); found != headers.end()) return parse_delay(found->second, 1);
  if (const auto found = headers.find("retry-after"); found != headers.end()) {
    if (const auto date = parse_http_date(found->second)) return Millis(std::max<std::int64_t>(*date - now_ms(), 0));
    return parse_delay(found->second, 1000);
  }
  for (const Json& detail : field(error, "details")) {  // Gemini: "retryDelay": "7s"
    if (const auto delay = parse_delay(string_field(detail, "retryDelay"), 1000)) return delay;
  }
  return {};
}

}  // namespace

ProviderFailure failure_from_response(int status, const std::map<std::string, std::string>& headers,
                                      std::string_view body) {
  const Json error = error_object(body);
  const std::string explanation = explanation_of(error, body);
  const std::optional<Millis> delay = requested_delay(headers, error);
  std::string message = fmt::format("HTTP {}: {}", status, explanation.empty() ? "no reason given" : explanation);
  if (delay >= std::chrono::minutes(2)) {
    message +=
        fmt::format(" (the server asks to wait {} minutes)", std::chrono::ceil<std::chrono::minutes>(*delay).count());
  }
  ProviderFailure failure = judged_failure(status, body, message);
  failure.status = status;
  failure.retry_after = delay;
  return failure;
}

ProviderFailure failure_from_event(std::string_view json) {
  const Json error = error_object(json);
  const std::int64_t code = integer_field(error, "code", integer_field(error, "status"));
  const int status = code >= 400 && code < 600 ? static_cast<int>(code) : 0;
  return judged_failure(status, json, explanation_of(error, json));
}

}  // namespace piso
