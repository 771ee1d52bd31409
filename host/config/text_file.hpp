// Text as editors on any system save it.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "base/files.hpp"
#include "base/warn.hpp"

namespace piso {

inline constexpr std::size_t kMaxConfigFileBytes = 4 << 20;

/// Turns UTF-16 and UTF-32 into UTF-8, drops the BOM and ends each line with LF. Other bytes pass unchecked.
std::string decode_text(std::string_view bytes);

/// A decoded file; no value if there is none. Throws an Error that names the file.
std::optional<std::string> read_text_file(const Path& path);

/// The same for text that is meant for the model: always valid UTF-8, and a failure is only a warning.
std::optional<std::string> read_markdown_file(const Path& path, const Warn& warn);

}  // namespace piso
