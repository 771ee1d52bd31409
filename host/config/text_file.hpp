// Text as editors on any system save it.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "base/files.hpp"
#include "base/warn.hpp"

namespace piso {

inline constexpr std::size_t kMaxConfigFileBytes = 4 << 20;

/// A decoded file with LF as its line end; no value if there is none. Bytes that are not UTF-8 stay in it, for its
/// parser to judge. Throws an Error that names the file if it is not text.
std::optional<std::string> read_text_file(const Path& path);

/// The same for text that is meant for the model: always valid UTF-8, and a failure is only a warning.
std::optional<std::string> read_markdown_file(const Path& path, const Warn& warn);

}  // namespace piso
