#include "session/notices.hpp"

#include "agent/status.hpp"
#include "session/news.hpp"

namespace sleeptime {

void Notices::open_session(const Agent& agent) {
  agent_ = agent;
  begin_news(agent);
  // A program that drives piso would use the news up, and no person might see it.
  if (host_.info().mode == "interactive") show_news();
}

void Notices::show_news() {
  if (!agent_ || !host_.ui().is_interactive()) return;
  const bool is_running = is_reflecting(*agent_);
  if (const piso::sdk::Lines news = take_news(*agent_, "/memory"); !news.empty()) host_.ui().notify(news);
  if (!is_running || std::exchange(is_waiting_, true)) return;
  host_.after(std::chrono::seconds(1), [this] {
    is_waiting_ = false;
    show_news();
  });
}

}  // namespace sleeptime
