#include "session/tracker.hpp"

namespace sleeptime {

Tracker::Tracker(const Agent& agent, const piso::sdk::SessionInfo& session, std::string project)
    : agent_(agent),
      conversations_(agent),
      conversation_(conversations_.for_session(session.id, session.file)),
      project_(std::move(project)) {}

void Tracker::begin_run() {
  auto& projects = conversation_.projects;
  if (projects.empty() || projects.rbegin()->second != project_ || !conversations_.find(key())) {
    projects[size_or_zero(conversation_.file)] = project_;
    conversations_.save(conversation_);
  }
  mark();
}

void Tracker::count_step(const std::string& provider) { ++steps_[provider]; }

void Tracker::note_compaction(const std::string& provider) const {
  Status::update(agent_,
                 [&](Status& status) { status.compactions[key()] = {provider, size_or_zero(conversation_.file)}; });
}

Status Tracker::settle() {
  mark();
  return Status::update(agent_, [&](Status& status) {
    for (const auto& [provider, count] : std::exchange(steps_, {})) status.steps[provider].taken += count;
  });
}

void Tracker::mark() const {
  conversations_.unreflected().add(key());
  conversations_.unindexed().add(key());
}

}  // namespace sleeptime
