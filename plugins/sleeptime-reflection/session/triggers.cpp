#include "session/triggers.hpp"

namespace sleeptime {

Triggers::Triggers(Host host, const Settings& settings) : host_(host), settings_(settings), launcher_(host) {
  namespace event = piso::sdk::event;
  host.on<event::SessionShutdown>([this](event::SessionShutdown& end) {
    if (end.reason() == "quit" && !host_.ui().is_interactive()) launcher_.wait();
  });
  when_saved<event::AgentStart>([this](auto&) { tracker_->begin_run(); });
  when_saved<event::TurnEnd>([this](event::TurnEnd& turn) {
    if (turn.stop_reason() != "error") tracker_->count_step(turn.message()["provider"].string());
  });
  when_saved<event::AgentSettled>([this](auto&) { launcher_.start_if_due(*agent_, settings_, tracker_->settle()); });
  when_saved<event::SessionCompact>([this](event::SessionCompact& compaction) {
    tracker_->note_compaction(host_.models().find("").provider);
    // One that the user asks for may have no run around it.
    if (compaction.reason() == "manual") launcher_.start_if_due(*agent_, settings_, tracker_->settle());
  });
}

std::string Triggers::open_session(const Agent& agent, const piso::sdk::SessionInfo& session,
                                   const std::string& project) {
  agent_ = agent;
  return tracker_.emplace(agent, session, project).key();
}

void Triggers::close_session() { tracker_.reset(); }

}  // namespace sleeptime
