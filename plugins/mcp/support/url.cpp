#include "mcp/support/url.hpp"

#include <charconv>

#include "mcp/support/bytes.hpp"
#include "mcp/support/context.hpp"

namespace mcp {

std::optional<Url> Url::parse(std::string_view text) {
  const std::size_t scheme_end = text.find("://");
  const std::string scheme = sdk::to_lower(text.substr(0, scheme_end));
  if (scheme_end == text.npos || (scheme != "http" && scheme != "https")) return std::nullopt;
  text = text.substr(0, text.find_first_of("?#")).substr(scheme_end + 3);
  const std::string authority = sdk::to_lower(text.substr(0, text.find('/')));
  // With a user name or a backslash in it, two readers of an address may see different hosts.
  if (!is_made_of(authority, ".-_:[]")) return std::nullopt;

  const int usual_port = scheme == "https" ? 443 : 80;
  Url url{.host = authority, .port = usual_port, .path = std::string(text.substr(authority.size()))};
  if (const std::size_t colon = authority.rfind(':'); colon != authority.npos && !authority.ends_with(']')) {
    url.host = authority.substr(0, colon);
    const char* const end = authority.data() + authority.size();
    if (std::from_chars(authority.data() + colon + 1, end, url.port).ptr != end) return std::nullopt;
  }
  url.origin = scheme + "://" + url.host + (url.port == usual_port ? "" : ':' + std::to_string(url.port));
  while (url.path.ends_with('/')) url.path.pop_back();
  return url;
}

bool is_safe_for_secrets(std::string_view url) {
  const std::optional<Url> parsed = Url::parse(url);
  return parsed && (parsed->origin.starts_with("https:") || parsed->is_loopback());
}

std::string percent_encode(std::string_view text) {
  std::string encoded;
  for (const char& c : text) {
    encoded += is_made_of({&c, 1}, "-._~") ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return encoded;
}

std::string encode_form(const Form& form) {
  std::vector<std::string> fields;
  for (const auto& [name, value] : form) fields.push_back(name + '=' + percent_encode(value));
  return sdk::join(fields, "&");
}

}  // namespace mcp
