// Any bytes as a session file: it is refused, or it opens as a tree whose every entry is valid JSON.
#include <set>

#include <sys/mman.h>

#include "base/json.hpp"
#include "fuzz/fuzzing.hpp"
#include "session/html/markup.hpp"
#include "session/session_reader.hpp"
#include "session/session_stats.hpp"

namespace {

using namespace piso;

void check_tree(const Session& session) {
  std::set<std::string> earlier{""};
  for (const Entry& entry : session.entries()) {
    require(earlier.contains(entry.parent_id));
    require(earlier.insert(entry.id).second);
    require(from_raw(entry.json).is_object());
    if (entry.message) html::render_markdown(text_of(*entry.message));
  }
}

}  // namespace

FUZZ(input) {
  const Fd memory(memfd_create("session", MFD_CLOEXEC));
  require(write_all(memory.get(), input));
  const Path file = fmt::format("/proc/self/fd/{}", memory.get());

  std::shared_ptr<Session> session;
  try {
    session = Session::view(file, nullptr);
  } catch (const Error&) {
    return;
  }
  check_tree(*session);
  stats_of(*session);
  session->last_model();
  SessionReader().read(file, input.size() / 2, input.size());

  const std::size_t before = session->messages().size();
  session->append_message(make_user_message("more"));
  require(session->messages().size() == before + 1);
  check_tree(*session->fork(session->leaf_id(), {}, "/"));
}
