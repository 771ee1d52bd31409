#include "support/secrets.hpp"

#include <algorithm>
#include <cctype>
#include <optional>

#include "support/text.hpp"

namespace sleeptime {
namespace {

constexpr std::string_view kRedacted = "[redacted]";
constexpr std::size_t kMaxValueBytes = 4096;

/// Vendors' tokens: a prefix, then at least so many characters.
constexpr std::pair<std::string_view, std::size_t> kTokenShapes[] = {
    {"ghp_", 30},   {"gho_", 30},    {"ghu_", 30},     {"ghs_", 30},     {"ghr_", 30},     {"github_pat_", 30},
    {"glpat-", 20}, {"sk-", 20},     {"sk_live_", 16}, {"sk_test_", 16}, {"rk_live_", 16}, {"whsec_", 24},
    {"xoxb-", 10},  {"xoxp-", 10},   {"xoxa-", 10},    {"xapp-", 10},    {"AKIA", 16},     {"ASIA", 16},
    {"AIza", 30},   {"ya29.", 30},   {"hf_", 30},      {"npm_", 30},     {"pypi-", 50},    {"gsk_", 30},
    {"xai-", 30},   {"dop_v1_", 40}, {"SG.", 40},      {"eyJ", 40}};

/// A value that is given to a name with one of these in it.
constexpr std::string_view kSecretNames[] = {"password", "passwd",  "secret",  "token",
                                             "apikey",   "api_key", "api-key", "access_key"};

/// Relative to the text that was searched.
struct SecretSpan {
  std::size_t start;
  std::size_t end;
};
using FoundSecret = std::optional<SecretSpan>;

bool is_alphanumeric(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }
bool is_name_character(char c) { return is_alphanumeric(c) || c == '_' || c == '-'; }

std::size_t end_of_run(std::string_view text, std::size_t from, std::string_view also) {
  while (from < text.size() && (is_name_character(text[from]) || also.find(text[from]) != std::string_view::npos)) {
    ++from;
  }
  return from;
}

/// Words joined by dashes, such as a branch's name, are no key.
bool looks_random(std::string_view value) {
  std::size_t run = 0;
  for (const char c : value) {
    run = is_alphanumeric(c) ? run + 1 : 0;
    if (run >= 16) return true;
  }
  return std::ranges::any_of(value, [](char c) { return c >= '0' && c <= '9'; }) &&
         std::ranges::any_of(value, [](char c) { return c > '9'; });
}

FoundSecret vendor_token(std::string_view text) {
  for (const auto& [prefix, least] : kTokenShapes) {
    if (!text.starts_with(prefix)) continue;
    std::size_t end = end_of_run(text.substr(0, kMaxValueBytes), prefix.size(), ".");
    while (text[end - 1] == '.') --end;
    if (end >= prefix.size() + least && looks_random(text.substr(prefix.size(), end - prefix.size()))) {
      return SecretSpan{0, end};
    }
  }
  return std::nullopt;
}

/// To its end line, or where the text was cut off, to the end.
FoundSecret private_key(std::string_view text) {
  if (!text.starts_with("-----BEGIN ") || !contains(text.substr(0, 48), "PRIVATE KEY")) return std::nullopt;
  const std::size_t end_line = text.find("-----END ");
  const std::size_t close = end_line == std::string_view::npos ? end_line : text.find("-----", end_line + 5);
  return SecretSpan{0, close == std::string_view::npos ? text.size() : close + 5};
}

FoundSecret url_password(std::string_view text) {
  if (!text.starts_with("://")) return std::nullopt;
  text = text.substr(0, kMaxValueBytes);
  const std::string_view authority = text.substr(0, text.find_first_of("/ \t\n\"'", 3));
  const std::size_t colon = authority.find(':', 3);
  const std::size_t at = authority.rfind('@');
  if (at == std::string_view::npos || colon >= at - 1 || contains("[$<{*", authority.substr(colon + 1, 1))) {
    return std::nullopt;
  }
  return SecretSpan{colon + 1, at};
}

/// `NAME = value`, `"name": "value"` and `Bearer value`.
FoundSecret named_value(std::string_view text) {
  text = text.substr(0, kMaxValueBytes);
  const std::size_t name_end = end_of_run(text.substr(0, 64), 0, "");
  const std::size_t start = text.substr(0, name_end + 8).find_first_not_of(" \t\\\"'`=:", name_end);
  if (start == std::string_view::npos || start == name_end) return std::nullopt;
  const bool assigns = text.substr(name_end, start - name_end).find_first_of("=:") != std::string_view::npos;
  if (!assigns && !text.starts_with("Bearer ")) return std::nullopt;
  const std::string name = to_lower(text.substr(0, name_end));
  if (assigns && std::ranges::none_of(kSecretNames, [&](std::string_view part) { return contains(name, part); })) {
    return std::nullopt;
  }
  if (contains(name, "tokenizer") || text[start] == '/') return std::nullopt;
  const std::size_t end = end_of_run(text, start, "+/=!@#%^&*~");
  const std::size_t least = contains(name, "passw") ? 6 : 16;
  return end - start >= least && looks_random(text.substr(start, end - start)) ? FoundSecret({start, end})
                                                                               : std::nullopt;
}

}  // namespace

std::string redact_secrets(std::string_view text) {
  std::string clean;
  clean.reserve(text.size());
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    // In JSON, a word may also follow an escaped line break.
    const bool starts_word = at == 0 || !is_alphanumeric(text[at - 1]) || (at > 1 && text[at - 2] == '\\');
    FoundSecret secret = rest[0] == '-' ? private_key(rest) : rest[0] == ':' ? url_password(rest) : std::nullopt;
    if (starts_word && is_alphanumeric(rest[0])) secret = vendor_token(rest);
    if (starts_word && is_alphanumeric(rest[0]) && !secret) secret = named_value(rest);
    if (secret) {
      clean.append(rest.substr(0, secret->start)).append(kRedacted);
      at += secret->end;
    } else {
      clean += text[at++];
    }
  }
  return clean;
}

}  // namespace sleeptime
