#include "session/tracker.hpp"

#include <utility>

namespace sleeptime {

Tracker::Tracker(const Agent& agent, const piso::sdk::SessionInfo& session, std::string project, bool is_in_terminal)
    : agent_(agent),
      conversations_(agent),
      conversation_(conversations_.for_session(session.id, session.exact_file)),
      project_(std::move(project)),
      is_in_terminal_(is_in_terminal) {}

void Tracker::begin_run(const std::string& provider) {
  auto& projects = conversation_.projects;
  if (projects.empty() || projects.rbegin()->second != project_ || !conversations_.has_record(key())) {
    projects[size_or_zero(conversation_.file)] = project_;
    conversations_.save(conversation_);
  }
  if (!is_in_terminal_) return;

  if (!open_lock_) {
    constexpr std::chrono::milliseconds kMaxWait(50);  // has_ended_session() holds it for an instant.
    if (auto lock = FileLock::try_acquire(agent_.session_lock(key()), kMaxWait)) open_lock_.emplace(*std::move(lock));
  }
  // Now and not at the end, which a killed terminal never reaches.
  Status::update(
      agent_, [&](Status& status) { status.note_terminal_session(provider, key(), size_or_zero(conversation_.file)); });
}

void Tracker::count_step(const std::string& provider) { ++steps_[provider]; }

void Tracker::note_compaction(const std::string& provider) const {
  Status::update(agent_,
                 [&](Status& status) { status.compactions[key()] = {provider, size_or_zero(conversation_.file)}; });
}

Status Tracker::settle() {
  return Status::update(agent_, [&](Status& status) {
    for (const auto& [provider, count] : std::exchange(steps_, {})) {
      status.steps[provider].taken += count;
      if (is_in_terminal_) status.note_terminal_session(provider, key(), size_or_zero(conversation_.file));
    }
  });
}

void Tracker::close() {
  if (!steps_.empty()) settle();
  open_lock_.reset();
}

}  // namespace sleeptime
