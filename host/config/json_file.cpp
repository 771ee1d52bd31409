#include "config/json_file.hpp"

#include <algorithm>
#include <system_error>

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/json_schema.hpp"
#include "base/text.hpp"
#include "config/file_lock.hpp"
#include "config/text_file.hpp"

namespace piso {
namespace {

/// The length of the string literal that `text` starts with.
std::size_t string_literal_length(std::string_view text) {
  std::size_t at = 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return at + 1;
}

/// The length of the comment that `text` starts with; 0 if there is none, or if it is never closed.
std::size_t json_comment_length(std::string_view text) {
  if (text.starts_with("//")) return std::min(text.find('\n'), text.size());
  const std::size_t end = text.starts_with("/*") ? text.find("*/", 2) : std::string_view::npos;
  return end == std::string_view::npos ? 0 : end + 2;
}

/// Comments and trailing commas become blanks, so that an error still points to the right line and column.
std::string to_strict_json(std::string_view text) {
  std::string strict(text);
  std::size_t open_comma = std::string::npos;
  char previous = '[';
  for (std::size_t at = 0; at < text.size();) {
    const char c = text[at];
    if (const std::size_t length = json_comment_length(text.substr(at))) {
      for (const std::size_t end = at + length; at < end; ++at) strict[at] = text[at] == '\n' ? '\n' : ' ';
      continue;
    }
    if (c == '/' || c == '\0') {
      strict[at] = '/';  // The parser would take a zero byte for the end of the text.
      break;
    }
    if (c != ' ' && c != '\t' && c != '\n' && c != '\r') {
      if ((c == ']' || c == '}') && open_comma != std::string::npos) strict[open_comma] = ' ';
      open_comma = c == ',' && previous != '[' && previous != '{' ? at : std::string::npos;
      previous = c;
    }
    at += c == '"' ? string_literal_length(text.substr(at)) : 1;
  }
  return strict;
}

Json parse_file_text(const Path& path, std::string_view text) {
  try {
    return parse_lenient_json(text);
  } catch (const Error& error) {
    throw Error("{}: {}{}", path.native(), error.what(), is_valid_utf8(text) ? "" : "; save the file as UTF-8");
  }
}

void require_object(const Path& path, const Json& value) {
  if (!value.is_object()) throw Error("{}: the top level must be an object", path.native());
}

Json schema_from_example(const Json& example) {
  if (example.is_null()) return Json::object();
  Json schema{{"type", example.is_number_integer() ? "integer" : example.type_name()}};
  if (example.is_object()) {
    for (const auto& [key, member] : example.items()) schema["properties"][key] = schema_from_example(member);
  }
  return schema;
}

void offer_defaults(const Path& path, const Json& defaults) {
  try {
    write_file_atomically(path, dump_json(defaults, 2) + '\n');
  } catch (const Error&) {
    // The file is only there to be edited, and the agent dir may be read-only.
  }
}

}  // namespace

Json parse_lenient_json(std::string_view text) {
  const std::string strict = to_strict_json(text);
  return trim(strict).empty() ? Json::object() : parse_json(strict);
}

std::optional<Json> read_json_file(const Path& path) {
  const auto text = read_text_file(path);
  if (!text) return std::nullopt;
  return std::make_optional(parse_file_text(path, *text));
}

Json read_config_file(const Path& path, const Json& schema, const Warn& warn) {
  const auto text = read_text_file(path);
  if (!text) return Json::object();
  Json value = parse_file_text(path, *text);
  require_object(path, value);
  if (const auto faults = check_schema(schema, value); !faults.empty()) {
    throw Error("{}: {}", path.native(), faults.front().describe());
  }
  for (const SchemaFault& fault : misspelt_keys(schema, value)) warn(path.native() + ": " + fault.describe());
  return value;
}

std::vector<std::string> strings_of(const Json& array) {
  std::vector<std::string> strings;
  if (!array.is_array()) return strings;
  for (const Json& item : array) {
    if (item.is_string()) strings.push_back(item.get<std::string>());
  }
  return strings;
}

void update_json_file(const Path& path, const std::function<void(Json&)>& change, mode_t mode) {
  make_directories(path.parent_path());
  const FileLock lock(path);
  const std::string text = read_text_file(path).value_or("");
  const Json before = parse_file_text(path, text);
  require_object(path, before);
  Json after = before;
  change(after);
  if (after == before) return;
  const bool has_comments = std::ranges::count(to_strict_json(text), '/') != std::ranges::count(text, '/');
  if (has_comments) write_file_atomically(path.native() + ".bak", text, 0600);
  write_file_atomically(path, dump_json(after, 2) + '\n', mode);
}

PluginConfig load_plugin_config(const Path& path, const Json& defaults, const Json& schema, const Warn& warn) {
  Json value = defaults.is_object() ? defaults : Json::object();
  std::error_code ignored;
  if (fs::symlink_status(path, ignored).type() == fs::file_type::not_found) {
    offer_defaults(path, value);
    return {to_raw(value)};
  }
  try {
    value.update(read_config_file(path, schema.is_null() ? schema_from_example(value) : schema, warn), true);
    return {to_raw(value)};
  } catch (const Error& error) {
    warn(fmt::format("{}; using the defaults", error.what()));
    return {.value = to_raw(value), .broken = true};
  }
}

}  // namespace piso
