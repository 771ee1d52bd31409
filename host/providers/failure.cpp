#include "providers/failure.hpp"

#include <algorithm>
#include <charconv>
#include <initializer_list>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "providers/http/url.hpp"

namespace piso {
namespace {

constexpr std::size_t kMaxExplanationBytes = 600;

/// Whether `text` has one of the patterns, in which `*` stands for anything.
bool mentions(std::string_view text, std::initializer_list<std::string_view> patterns) {
  return std::ranges::any_of(patterns, [text](std::string_view pattern) {
    std::size_t at = 0;
    for (const std::string_view part : split(pattern, '*')) {
      at = text.find(part, at);
      if (at == std::string_view::npos) return false;
      at += part.size();
    }
    return true;
  });
}

bool is_out_of_credit(int status, std::string_view text) {
  return status == 402 || mentions(text, {"insufficient_quota", "insufficient balance", "credit balance"});
}

bool is_rate_limit(int status, std::string_view text) {
  return status == 429 || mentions(text, {"rate limit", "rate_limit", "ratelimit", "per minute", "throttl",
                                          "too many requests", "too many tokens, please wait", "resource_exhausted"});
}

bool is_overflow(int status, std::string_view text) {
  if (status == 413 || (status == 400 && trim(text).empty())) return true;
  return mentions(text, {"prompt*too long",
                         "input is too long",
                         "context_length_exceeded",
                         "context_window_exceeded",
                         "exceed_context_size",
                         "exceed*context window",
                         "exceed*context length",
                         "exceed*context size",
                         "exceed*context limit",
                         "context size*exceeded",
                         "context length*exceeded",
                         "context window*exceed",
                         "maximum context length",
                         "maximum prompt length",
                         "maximum model length",
                         "input token count*exceeds",
                         "reduce*length*messages",
                         "keep*tokens*context length",
                         "tokens*keep*context length",
                         "longer than*context length",
                         "exceeded model token limit",
                         "request_too_large"});
}

bool is_passing(int status, std::string_view text) {
  if (contains(text, "failed_generation")) return true;  // The model wrote a bad call; another try may not.
  if (status != 0) return status == 408 || status == 409 || status == 425 || (status >= 500 && status != 501);
  return mentions(text, {"overloaded", "server_error", "server error", "api_error", "internal", "unavailable",
                         "timeout", "timed out", "try again", "connection", "upstream"});
}

/// The order matters: limits on tokens a minute sound like an overflow, and some servers report an overflow as a 500.
Remedy remedy_for(int status, std::string_view body) {
  const std::string text = to_lower(body);
  if (status == 401 || is_out_of_credit(status, text)) return Remedy::None;
  if (is_rate_limit(status, text)) return Remedy::Retry;
  if (is_overflow(status, text)) return Remedy::Compact;
  return is_passing(status, text) ? Remedy::Retry : Remedy::None;
}

std::set<Feature> features_named_in(int status, std::string_view body) {
  const std::string text = to_lower(body);
  std::set<Feature> named;
  if (status == 401 || is_rate_limit(status, text) || contains(text, "failed_generation")) return named;
  if (mentions(text,
               {"response_format", "response format", "json_schema", "json schema", "text.format", "output_config",
                "output format", "structured output", "response mime type", "json mode", "grammar"})) {
    named.insert(Feature::ReplySchema);
  }
  if (mentions(text, {"tool_choice", "tool choice", "forced tool", "not support tools", "support tool use"})) {
    named.insert(Feature::ForcedTool);
  }
  if (contains(text, "temperature")) named.insert(Feature::Temperature);
  return named;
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
  ProviderFailure failure(remedy_for(status, body),
                          fmt::format("HTTP {}: {}", status, explanation.empty() ? "no reason given" : explanation));
  failure.status = status;
  failure.refused = features_named_in(status, body);
  failure.retry_after = requested_delay(headers, error);
  return failure;
}

ProviderFailure failure_from_event(std::string_view json) {
  const Json error = error_object(json);
  const std::int64_t code = integer_field(error, "code", integer_field(error, "status"));
  const int status = code >= 400 && code < 600 ? static_cast<int>(code) : 0;
  ProviderFailure failure(remedy_for(status, json), explanation_of(error, json));
  failure.refused = features_named_in(status, json);
  return failure;
}

}  // namespace piso
