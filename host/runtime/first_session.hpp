#pragma once

#include <memory>

#include "runtime/options.hpp"
#include "session/session.hpp"
#include "session/session_store.hpp"

namespace piso {

/// The session that the command line asks for.
std::shared_ptr<Session> open_first_session(const SessionOptions& options, const SessionStore& store, const Path& cwd,
                                            const Warn& warn);

}  // namespace piso
