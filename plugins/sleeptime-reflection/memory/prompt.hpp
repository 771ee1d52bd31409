// Memory as a model reads it. Its text is shown as it was written, except that the `<` of what could close the tags
// around it, or pass for a message from piso, becomes `&lt;`.
#pragma once

#include <string>

#include "memory/snapshot.hpp"

namespace sleeptime {

/// The root files and those of `projects` in full, and a list of the others. Other projects' are left out.
std::string render_memory(const Snapshot& snapshot, const Strings& projects);

/// A `<memory_update>`; empty if nothing changed that a session with the notes of `projects` sees.
std::string render_update(const Snapshot& before, const Snapshot& after, const Strings& projects);

}  // namespace sleeptime
