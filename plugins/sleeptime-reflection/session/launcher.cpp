#include "session/launcher.hpp"

#include "support/time.hpp"

namespace sleeptime {

std::optional<Launcher::Plan> Launcher::plan_for(const Agent& agent) {
  Settings settings;
  try {
    if (!shared_.broken_file.empty()) fail("{} must be mended first", shared_.broken_file);
    settings = shared_.of_agent(host_, agent);
  } catch (const piso::sdk::Error& error) {
    warn_once("config", fmt::format("Automatic reflection is paused: {}", error.what()));
    return std::nullopt;
  }
  const std::optional<piso::sdk::Model> model = host_.models().current();
  if (!model) return std::nullopt;
  return settings.model.empty() ? Plan{settings, model->reference(), model->provider}
                                : Plan{settings, settings.model, ""};
}

void Launcher::start_if_triggered(const Agent& agent, const Status& status) {
  const std::optional<Plan> plan = plan_for(agent);
  if (!plan || running_jobs_ > 0 || !status.is_due(plan->settings, plan->provider) || is_reflecting(agent)) return;
  if (now_ms() < status.next_try_ms) return tell_lasting_trouble(status);

  if (!Status::read(agent).has_announced_triggers) {
    Status::update(agent, [](Status& now) { now.has_announced_triggers = true; });
    host_.ui().notify(fmt::format(
        "Reflection begins: it reads this agent's conversations in the background, with {} and up to {} tokens a "
        "day, and keeps what it learns in {}. `piso sleeptime --trigger off` turns that off.",
        plan->model, plan->settings.daily_tokens, agent.memory().string()));
  }
  start(agent, Occasion::Trigger, "--automatic");
}

void Launcher::start_after_session(const Agent& agent) {
  const Status status = Status::read(agent);
  if (status.terminal_sessions.empty()) return;
  const std::optional<Plan> plan = plan_for(agent);
  if (!plan || !plan->settings.reflects_after_session() || !has_ended_session(agent, status, plan->provider)) return;

  // A run that is under way may have missed the end of the session, so the new one waits its turn.
  const std::chrono::milliseconds pause(status.next_try_ms - now_ms());
  if (pause.count() > 0 && !is_reflecting(agent)) {
    tell_lasting_trouble(status);
    host_.after(pause, [this, agent] { start_for_earlier_sessions(agent); });
    return;
  }
  announce_after_session(agent, status);
  start(agent, Occasion::AfterSession, "--after-session");
}

void Launcher::start_for_earlier_sessions(const Agent& agent) {
  pass_on_notice(agent, Status::read(agent));
  if (running_jobs_ == 0) start_after_session(agent);
}

void Launcher::announce_after_session(const Agent& agent, const Status& status) {
  if (status.has_announced_after_session) return;
  const std::optional<Plan> plan = plan_for(agent);
  if (!plan || !plan->settings.reflects_after_session()) return;
  Status::update(agent, [](Status& now) {
    now.has_announced_after_session = true;
    now.has_announced_triggers = true;
  });
  host_.ui().notify(
      fmt::format("When a session ends, piso reads it in the background with {} and remembers your lasting rules and "
                  "preferences. That usually costs a few thousand tokens, and stops at {} a day. /memory shows the "
                  "state of it, and `piso sleeptime --trigger off` turns it off.",
                  plan->settings.model.empty() ? "the session's model" : plan->model, plan->settings.daily_tokens));
}

void Launcher::start_by_hand(const Agent& agent, const std::string& instruction) {
  if (running_jobs_ > 0) fail("a reflection is running already");
  start(agent, Occasion::ByHand, "--instruction=" + instruction);
}

void Launcher::start_sync(const Agent& agent) {
  host_.processes().start_background({{"memory", "--agent", agent.id(), "sync"}});
}

void Launcher::start(const Agent& agent, Occasion occasion, const std::string& flag) {
  const auto on_progress = [this, occasion](const Json& progress) { show_progress(progress, occasion); };
  const auto on_exit = [this, agent](int) {
    if (--running_jobs_ == 0) host_.ui().set_status("reflection", "");
    const bool is_idle = !is_reflecting(agent);
    const Status status = Status::read(agent);
    if (is_idle) tell_lasting_trouble(status);
    pass_on_notice(agent, status);
    if (on_result_) on_result_();
  };
  last_job_ = host_.processes().start_background({{"reflect", "--agent", agent.id(), flag}, on_progress, on_exit});
  ++running_jobs_;
  host_.ui().set_status("reflection", "reflecting…");
}

void Launcher::show_progress(const Json& progress, Occasion occasion) {
  const std::string result = progress["result"].string();
  const std::string detail = progress["detail"].string();
  const bool is_automatic = occasion != Occasion::ByHand;
  if (result == "merged" || result == "held") {
    // Where there is a screen, `on_result_` shows these when the run has ended.
    if (!is_automatic && !host_.ui().is_interactive()) host_.ui().notify(result + ": " + detail);
    return;
  }
  if (is_automatic && (result == "parent_dirty" || result == "over_budget")) {
    return warn_once(result, "Reflection is waiting: " + detail);
  }
  if (is_automatic && !host_.ui().is_interactive()) return;
  if (occasion == Occasion::AfterSession) return;
  if (result == "no_changes") return host_.ui().notify("Reflected; there was nothing new to keep.");
  if (is_automatic) return;
  if (result == "no_payload") return host_.ui().notify("There is nothing new to reflect on.");
  host_.ui().warn("The reflection did not finish: " + detail);
}

void Launcher::pass_on_notice(const Agent& agent, const Status& status) {
  if (status.notice.empty()) return;
  std::string notice;
  Status::update(agent, [&](Status& now) { notice = std::exchange(now.notice, {}); });
  if (!notice.empty()) host_.ui().warn(notice);
}

void Launcher::tell_lasting_trouble(const Status& status) {
  if (status.failures >= 2) {
    warn_once("failures", fmt::format("Reflection has failed {} times in a row: {}. `piso memory status` has more, and "
                                      "`piso reflect` tries again now.",
                                      status.failures, status.last_cause));
  }
  if (!status.sync_problem.empty()) {
    warn_once("sync", fmt::format("Memory is not synced: {}. `piso memory sync` tries again.", status.sync_problem));
  }
}

void Launcher::warn_once(const std::string& topic, const std::string& text) {
  if (told_.insert(topic).second) host_.ui().warn(text);
}

void Launcher::wait() {
  if (running_jobs_ > 0) host_.processes().wait(last_job_);
}

}  // namespace sleeptime
