// Memory as a model reads it. No text in memory can close or forge the tags around it.
#pragma once

#include <string>

#include "memory/snapshot.hpp"

namespace sleeptime {

/// The root files and those of `projects` in full, and a list of the others. Other projects' are left out.
std::string render_memory(const Snapshot& snapshot, const Strings& projects);

/// A `<memory_update>`; empty if nothing changed that a session in `project` sees.
std::string render_update(const Snapshot& before, const Snapshot& after, const std::string& project);

}  // namespace sleeptime
