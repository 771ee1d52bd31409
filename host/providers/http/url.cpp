#include "providers/http/url.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.hpp"
#include "providers/http/libcurl.hpp"

namespace piso {

std::string origin_of(const std::string& url) {
  const CurlPtr<CURLU, &Libcurl::url_cleanup> parsed(libcurl().url());
  if (libcurl().url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK) return {};
  const auto part = [&parsed](CURLUPart which) {
    char* text = nullptr;
    libcurl().url_get(parsed.get(), which, &text, CURLU_DEFAULT_PORT);
    const CurlPtr<char, &Libcurl::free> owner(text);
    return to_lower(text != nullptr ? text : "");
  };
  const std::string scheme = part(CURLUPART_SCHEME);
  if (scheme != "http" && scheme != "https") return {};
  return fmt::format("{}://{}:{}", scheme, part(CURLUPART_HOST), part(CURLUPART_PORT));
}

std::string resolve_url(const std::string& base, const std::string& reference) {
  const CurlPtr<CURLU, &Libcurl::url_cleanup> parsed(libcurl().url());
  for (const std::string& step : {base, reference}) {
    if (libcurl().url_set(parsed.get(), CURLUPART_URL, step.c_str(), 0) != CURLUE_OK) return {};
  }
  char* text = nullptr;
  libcurl().url_get(parsed.get(), CURLUPART_URL, &text, 0);
  const CurlPtr<char, &Libcurl::free> owner(text);
  return text != nullptr ? text : "";
}

std::string append_path(std::string_view base, std::string_view path) {
  const std::string_view query = base.substr(std::min(base.find('?'), base.size()));
  base.remove_suffix(query.size());
  while (base.ends_with('/')) base.remove_suffix(1);
  return fmt::format("{}{}{}", base, path, query);
}

std::string encode_fields(const UrlFields& fields) {
  const auto escaped = [](const std::string& text) {
    const CurlPtr<char, &Libcurl::free> owner(libcurl().easy_escape(nullptr, text.c_str(), 0));
    return std::string(owner ? owner.get() : "");
  };
  std::vector<std::string> pairs;
  for (const auto& [name, value] : fields) pairs.push_back(escaped(name) + '=' + escaped(value));
  return join(pairs, "&");
}

UrlFields query_of(std::string_view url) {
  const auto unescaped = [](std::string_view part) {
    const std::string text = replace_all(part, "+", " ");
    const CurlPtr<char, &Libcurl::free> owner(libcurl().easy_unescape(nullptr, text.c_str(), 0, nullptr));
    return std::string(owner ? owner.get() : "");
  };
  url = url.substr(0, url.find('#'));
  UrlFields fields;
  if (!contains(url, "?")) return fields;
  for (const std::string_view pair : split(url.substr(url.find('?') + 1), '&')) {
    const std::size_t equals = pair.find('=');
    if (equals != std::string_view::npos) {
      fields.emplace(unescaped(pair.substr(0, equals)), unescaped(pair.substr(equals + 1)));
    }
  }
  return fields;
}

std::optional<std::int64_t> parse_http_date(const std::string& text) {
  if (!contains(text, ":")) return {};  // libcurl would take a count of eight digits for a date.
  const std::int64_t seconds = libcurl().getdate(text.c_str(), nullptr);
  return seconds < 0 ? std::nullopt : std::optional(seconds * 1000);
}

}  // namespace piso
