#include "mcp/protocol/header_parameters.hpp"

#include <algorithm>

#include "mcp/support/bytes.hpp"

namespace mcp {
namespace {

constexpr std::string_view kHeaderMark = "x-mcp-header";

bool holds_mark(const Json& schema) {
  if (!sdk::contains(schema.text(), kHeaderMark)) return false;
  return schema[kHeaderMark].is_string() || std::ranges::any_of(schema.items(), holds_mark) ||
         std::ranges::any_of(schema.members(), holds_mark, &Json::Member::value);
}

void add_mark(std::vector<HeaderParameter>& found, const Json& schema, const std::vector<std::string>& path) {
  const std::string name = schema[kHeaderMark].string();
  const std::string header = "mcp-param-" + sdk::to_lower(name);
  if (!is_made_of(name, "!#$%&'*+-.^_`|~")) fail("\"{}\" is no name for a header", shown(name));
  if (std::ranges::count(found, header, &HeaderParameter::header) > 0) fail("it names the header {} twice", name);
  std::vector<std::string> types =
      schema["type"].is_array() ? schema["type"].strings() : std::vector<std::string>{schema["type"].string()};
  std::erase(types, "null");
  const auto fits = [](const std::string& type) { return type == "string" || type == "integer" || type == "boolean"; };
  if (types.empty() || !std::ranges::all_of(types, fits)) {
    fail("the header {} is not for a string, an integer or a boolean", name);
  }
  found.push_back({header, path});
}

void collect_marks(std::vector<HeaderParameter>& found, const Json& schema, std::vector<std::string>& path) {
  for (const auto& [keyword, value] : schema.members()) {
    if (keyword == kHeaderMark) {
      add_mark(found, schema, path);
    } else if (keyword == "properties") {
      for (const auto& [name, property] : value.members()) {
        path.push_back(name);
        collect_marks(found, property, path);
        path.pop_back();
      }
    } else if (holds_mark(value)) {
      fail("it has a header under {}", shown(keyword));
    }
  }
}

std::string header_value(const std::string& text) {
  if (text.empty()) return " ";  // The host's way to send an empty header.
  const bool is_plain = std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; }) &&
                        sdk::trim(text) == text && !(text.starts_with("=?base64?") && text.ends_with("?="));
  return is_plain ? text : "=?base64?" + to_base64(text) + "?=";
}

}  // namespace

std::vector<HeaderParameter> header_parameters_of(const Json& schema) {
  std::vector<HeaderParameter> found;
  std::vector<std::string> path;
  if (sdk::contains(schema.text(), kHeaderMark)) collect_marks(found, schema, path);
  return found;
}

StringMap headers_of_arguments(const std::vector<HeaderParameter>& parameters, const Json& arguments) {
  StringMap headers;
  for (const auto& [header, path] : parameters) {
    Json value = arguments;
    for (const std::string& key : path) value = value[key];
    if (!value.is_null()) headers[header] = header_value(value.string(value.text()));
  }
  return headers;
}

StringMap headers_of_request(const std::string& method, const Json& params) {
  StringMap headers{{"mcp-method", method}};
  const Json name = params[method == "resources/read" ? "uri" : "name"];
  if (name.is_string()) headers["mcp-name"] = header_value(name.string());
  return headers;
}

}  // namespace mcp
