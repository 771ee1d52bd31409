// The small pieces of HTTP's syntax that libcurl parses for us.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace piso {

/// `scheme://host:port`, which is safe to show: a password or a key in the query is left out. Empty if `url` is not
/// an HTTP or HTTPS address.
std::string origin_of(const std::string& url);

/// Where `reference`, which may be relative, leads from `base`. Empty if either cannot be read.
std::string resolve_url(const std::string& base, const std::string& reference);

/// `base` with `path` at the end of its own path, before any query.
std::string append_path(std::string_view base, std::string_view path);

using UrlFields = std::map<std::string, std::string>;

/// `a=1&b=2`, as in a query or the body of a form.
std::string encode_fields(const UrlFields& fields);
/// The fields of the query of `url`.
UrlFields query_of(std::string_view url);

/// Unix time in milliseconds.
std::optional<std::int64_t> parse_http_date(const std::string& text);

}  // namespace piso
