#pragma once

#include <mutex>
#include <string_view>

#include "base/files.hpp"

namespace piso {

/// Held from reading a file to saving it, so that calls which run at once, sub-agents' too, lose no change.
[[nodiscard]] std::unique_lock<std::mutex> lock_file_changes();

/// Gives a user's file new content and keeps all else about it: owner, mode, access lists, extended attributes,
/// symlinks and hard links. If that fails, the old content is still there, or the Error says where it is.
void save_file(const Path& path, std::string_view content);

}  // namespace piso
