#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>

#include "support/files.hpp"

namespace sleeptime {

/// Names session files so that they are found again after the agent dir, or a folder of sessions, has moved.
class SessionFiles {
 public:
  explicit SessionFiles(Path agent_dir) : agent_dir_(std::move(agent_dir)) {}

  /// Returns the path relative to the agent dir if the file lies in there, and otherwise unchanged.
  Path portable(const Path& file) const;
  Path resolve(const Path& portable) const { return agent_dir_ / portable; }
  /// Returns stamp_of() the resolved file. It avoids making a Path, since each search asks this of every session.
  std::string stamp(const std::string& portable) const;
  /// Finds the file for a path that release 1.0 stored, which is absolute and may lead to where the agent dir was
  /// before.
  Path resolve_old_path(const Path& file) const;

  // Each gives no value unless exactly one session of the agent dir fits.
  std::optional<Path> find_by_name(const Path& name) const;
  std::optional<Path> find_by_id(const std::string& session_id) const;

 private:
  /// By their names. They are listed once, when one is first missed.
  const std::multimap<std::string, Path>& all() const;

  Path agent_dir_;
  mutable std::optional<std::multimap<std::string, Path>> all_;
};

/// Size and time of a file, as text that changes when the file does. It is empty if there is no such file.
std::string stamp_of(const Path& file);

}  // namespace sleeptime
