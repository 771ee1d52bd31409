#include "session/triggers.hpp"

namespace sleeptime {

Triggers::Triggers(Host host, const Settings& settings) : host_(host), launcher_(host, settings) {
  namespace event = piso::sdk::event;
  host.on<event::SessionStart>([this](event::SessionStart& start) { is_reload_ = start.reason() == "reload"; });
  host.on<event::SessionShutdown>([this](event::SessionShutdown& end) { end_session(end.reason()); });
  when_saved<event::AgentStart>([this](auto&) { tracker_->begin_run(provider()); });
  when_saved<event::TurnEnd>([this](event::TurnEnd& turn) {
    if (turn.stop_reason() != "error") tracker_->count_step(turn.message()["provider"].string());
  });
  when_saved<event::AgentSettled>([this](auto&) { settle(); });
  when_saved<event::SessionCompact>([this](event::SessionCompact& compaction) {
    tracker_->note_compaction(provider());
    // One that the user asks for may have no run around it.
    if (compaction.reason() == "manual") settle();
  });
}

std::string Triggers::open_session(const Agent& agent, const piso::sdk::SessionInfo& session,
                                   const std::string& project) {
  agent_ = agent;
  is_in_terminal_ = host_.info().mode == "interactive";
  tracker_.emplace(agent, session, project, is_in_terminal_);
  if (is_in_terminal_ && !is_reload_) launcher_.start_for_earlier_sessions(agent);
  return tracker_->key();
}

void Triggers::close_session() { tracker_.reset(); }

void Triggers::settle() {
  const Status status = tracker_->settle();
  if (is_in_terminal_) launcher_.announce_after_session(*agent_, status);
  launcher_.start_if_triggered(*agent_, status);
}

void Triggers::end_session(const std::string& reason) {
  if (tracker_) {
    tracker_->close();
    if (is_in_terminal_ && reason != "reload") launcher_.start_after_session(*agent_);
  }
  if (reason == "quit" && !is_in_terminal_ && !host_.ui().is_interactive()) launcher_.wait();
}

std::string Triggers::provider() const {
  const std::optional<piso::sdk::Model> model = host_.models().current();
  return model ? model->provider : "";
}

}  // namespace sleeptime
