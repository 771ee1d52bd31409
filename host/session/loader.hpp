#pragma once

#include "session/entry_tree.hpp"
#include "session/journal.hpp"
#include "session/session.hpp"

namespace piso {

/// Indexes the journal's file in one pass, keeping all that is intact and saying what is not. Returns no value for an
/// empty file, and throws an Error if the file holds no session at all.
std::optional<SessionHeader> load_session(const Path& file, Journal& journal, EntryTree& tree, const Warn& warn);

}  // namespace piso
