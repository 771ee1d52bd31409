// Finding sessions on disk.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"
#include "base/warn.hpp"

namespace piso {

struct SessionSummary {
  Path file;
  std::string id;
  Path cwd;
  std::string name;
  std::string first_prompt;
  std::size_t message_count = 0;
  std::int64_t modified_ms = 0;
};

struct SessionStore {
  Path root;          ///< `<agent-dir>/sessions`, with a folder for each project.
  Path fixed_folder;  ///< Takes every project's sessions instead, if set.

  Path folder_for(const Path& cwd) const;

  /// The newest session of `cwd`, even a damaged one.
  std::optional<Path> latest(const Path& cwd) const;
  /// Finds a session by the start of its id, among those of `cwd` first. Throws an Error if several match.
  std::optional<Path> find(std::string_view id_prefix, const Path& cwd) const;
  /// Finds a session by its whole id, among those of `cwd` only.
  std::optional<Path> find_exactly(std::string_view id, const Path& cwd) const;
  /// Lists the sessions of `cwd`, or of all projects if that is empty, with the newest first.
  std::vector<SessionSummary> list(const Path& cwd) const;
};

}  // namespace piso
