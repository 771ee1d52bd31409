#pragma once

#include "session/session.hpp"

namespace piso {

/// Writes the current branch as one self-contained page, in which all session text stays text. An empty `file` means a
/// name made from the session's, in `cwd`. Returns where it wrote.
Path export_html(const Session& session, const Path& file, const Path& cwd);

}  // namespace piso
