// The one reader and writer of every JSON file that people edit, plugins' too.
#pragma once

#include <functional>
#include <optional>

#include "base/files.hpp"
#include "base/json_fwd.hpp"
#include "base/warn.hpp"

namespace piso {

/// Accepts a BOM, UTF-16, CRLF, comments and trailing commas. No value if there is no such file; any other failure is
/// an Error with the file, line and column.
std::optional<Json> read_json_file(const Path& path);

/// Reads, changes and atomically writes an object under pi's lock, keeping unknown keys. A file that cannot be read is
/// left alone, with an Error.
void update_json_file(const Path& path, const std::function<void(Json&)>& change, mode_t mode = 0666);

struct PluginConfig {
  RawJson value;        ///< The file's fields over the defaults.
  bool broken = false;  ///< The file could not be used, so `value` is the defaults.
};

/// Writes `defaults` when the file is missing. An unreadable file, bad JSON or a breach of `schema` gives a warning
/// with file and field, and the file is left alone.
PluginConfig load_plugin_config(const Path& path, const Json& defaults, const Json& schema, const Warn& warn);

}  // namespace piso
