// Which project a folder belongs to. agent/known_projects.hpp explains how that is decided.
#pragma once

#include <string>

#include "agent/agent.hpp"
#include "support/text.hpp"

namespace sleeptime {

struct Project {
  std::string key;  ///< The folder under `projects/` that new notes go to.
  Strings folders;  ///< All those whose notes hold in this project, `key` among them. Not all of them need exist.

  bool operator==(const Project&) const = default;
};

/// The project of work in `cwd`, which need not exist any more. This records nothing, and it loads libgit2 at most the
/// first time that the agent sees a repository.
Project find_project(const Agent& agent, const Path& cwd);
/// The same for a session that may leave notes. It also records the signs of the place, so that the project is still
/// known when some of them have changed.
Project enter_project(const Agent& agent, const Path& cwd);
/// Makes the repository or folder of `cwd` a new project, on this machine.
Project split_project(const Agent& agent, const Path& cwd);

/// The project that a key of some time ago belongs to now. A key that is unknown or empty stays as it is.
/// Each call reads three small files.
Project project_with_key(const Agent& agent, const std::string& key);

}  // namespace sleeptime
