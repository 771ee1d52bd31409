// The paths that models give to the file tools.
#pragma once

#include <string_view>

#include "tools/builtin_tools.hpp"

namespace piso {

/// The absolute path that `typed` means, or the only one that looks the same.
/// Throws an Error if the scope has a root and the path leads out of it.
Path locate(const ToolScope& scope, std::string_view typed);

/// Like locate, for a file that may be new. Its own name is taken as typed, so that no other file is overwritten.
Path locate_new_file(const ToolScope& scope, std::string_view typed);

/// Like locate, for the folder or file that a search starts at. It must exist and be outside `.git`.
Path locate_search_start(const ToolScope& scope, std::string_view typed);

/// Whether the scope has a root and `file` has a second name, which may be outside it.
bool is_barred_hard_link(const ToolScope& scope, const Path& file);

}  // namespace piso
