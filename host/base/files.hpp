// Whole files and paths. Failures are Errors that name the path.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include <sys/types.h>

#include "base/fd.hpp"

namespace piso {

namespace fs = std::filesystem;
using Path = fs::path;

Fd open_file(const Path& path, int flags, mode_t mode = 0600);

/// Refuses anything but a regular file, which could block for ever, and a file above `max_bytes`.
std::string read_file(const Path& path, std::size_t max_bytes);
std::optional<std::string> read_file_if_exists(const Path& path, std::size_t max_bytes);

/// Readers see the old content or the new, also after a crash. A symlink is followed, and an existing file keeps its
/// mode and owner; a new one gets `mode`, less the umask. Missing folders are created.
void write_file_atomically(const Path& path, std::string_view content, mode_t mode = 0666);

/// Like `mkdir -p`. The folders that it creates get `mode`, less the umask.
void make_directories(const Path& path, mode_t mode = 0777);

/// Empty when the variable is unset.
std::string environment_variable(const char* name);
Path home_directory();

/// A path as people type it, made absolute: `~` is the home folder and a relative one starts at `base`.
Path resolve_path(std::string_view typed, const Path& base);

}  // namespace piso
