// The one reader and writer of every JSON file that people edit, plugins' too.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"
#include "base/json_fwd.hpp"
#include "base/warn.hpp"

namespace piso {

/// JSON with comments and trailing commas. Blank text is an empty object. An Error gives line and column.
Json parse_lenient_json(std::string_view text);

/// Accepts a BOM, UTF-16, CRLF, comments and trailing commas. No value if there is no such file; any other failure is
/// an Error with the file, line and column.
std::optional<Json> read_json_file(const Path& path);

/// An object that conforms to `schema`, empty if there is no such file. A breach is an Error and a misspelt key a
/// warning, each with file and key.
Json read_config_file(const Path& path, const Json& schema, const Warn& warn);

/// The strings of an array; none for any other value.
std::vector<std::string> strings_of(const Json& array);

/// Reads, changes and atomically writes an object under pi's lock, keeping unknown keys. A file that cannot be read is
/// left alone, with an Error. pi accepts only strict JSON, so a file with comments is first copied to `<file>.bak`.
void update_json_file(const Path& path, const std::function<void(Json&)>& change, mode_t mode = 0666);

struct PluginConfig {
  RawJson value;        ///< The file's fields over the defaults.
  bool broken = false;  ///< The file could not be used, so `value` is the defaults.
};

/// Writes `defaults` when the file is missing. An unreadable file, bad JSON or a breach of `schema` gives a warning
/// with file and field, and the file is left alone. Without a schema, each field must have the type of its default.
PluginConfig load_plugin_config(const Path& path, const Json& defaults, const Json& schema, const Warn& warn);

}  // namespace piso
