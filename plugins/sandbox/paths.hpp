#pragma once

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <string>

namespace sandbox {

namespace fs = std::filesystem;
using Path = fs::path;

/// Empty when it is unset.
inline std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// With its links resolved, as far as it exists.
inline Path real_path(const Path& path) {
  std::error_code error;
  Path real = fs::weakly_canonical(path, error);
  if (error) real = path.lexically_normal();
  return real.has_filename() ? real : real.parent_path();
}

inline bool is_there(const Path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

inline bool is_folder(const Path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

/// A command could lock a folder to keep what is in it from being protected, and the next could unlock it again.
[[noreturn]] inline void throw_unreachable(const Path& path) {
  throw std::runtime_error("the sandbox cannot reach " + path.native() + " to protect it; restore its permissions");
}

/// Whether `path` is `folder` or lies below it. Both must be real paths.
inline bool is_within(const Path& path, const Path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

}  // namespace sandbox
