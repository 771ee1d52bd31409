#include "runtime/first_session.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace piso {
namespace {

bool looks_like_path(std::string_view reference) { return contains(reference, "/") || reference.ends_with(".jsonl"); }

Path locate_session(const std::string& reference, const SessionStore& store, const Path& cwd) {
  if (looks_like_path(reference)) return resolve_path(reference, cwd);
  if (auto file = store.find(reference, cwd)) return *file;
  throw Error("no session has an id that starts with {}", reference);
}

/// No value if a new session is wanted. The file need not exist.
std::optional<Path> file_to_continue(const SessionOptions& options, const SessionStore& store, const Path& cwd) {
  if (!options.open.empty()) return locate_session(options.open, store, cwd);
  if (!options.id.empty()) return store.find_exactly(options.id, cwd);
  return options.continue_latest ? store.latest(cwd) : std::nullopt;
}

}  // namespace

std::shared_ptr<Session> open_first_session(const SessionOptions& options, const SessionStore& store, const Path& cwd,
                                            const Warn& warn) {
  if (!options.fork.empty()) {
    if (!options.id.empty() && store.find_exactly(options.id, cwd)) throw Error("the session {} exists", options.id);
    const auto source = Session::view(locate_session(options.fork, store, cwd), warn);
    return source->fork(source->leaf_id(), store.folder_for(cwd), cwd, options.id);
  }
  const SessionHeader fresh{.id = options.id, .cwd = cwd};
  if (!options.persist) return Session::in_memory(fresh);
  if (const auto file = file_to_continue(options, store, cwd)) return Session::create_at(*file, fresh, warn);
  return Session::create_in(store.folder_for(cwd), fresh, warn);
}

}  // namespace piso
