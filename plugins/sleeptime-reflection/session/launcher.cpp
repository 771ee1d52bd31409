#include "session/launcher.hpp"

#include "support/time.hpp"

namespace sleeptime {

void Launcher::start_if_due(const Agent& agent, const Settings& shared, const Status& status) {
  if (!shared.broken_file.empty()) {
    return warn_once("config", "Automatic reflection is paused until you mend " + shared.broken_file);
  }
  Settings settings;
  try {
    settings = shared.of_agent(host_, agent);
  } catch (const piso::sdk::Error& error) {
    return warn_once("config", fmt::format("Automatic reflection is paused: {}", error.what()));
  }
  const std::optional<piso::sdk::Model> model = host_.models().current();
  if (job_ || !model || !status.is_due(settings, settings.model.empty() ? model->provider : "")) return;
  if (is_reflecting(agent)) return;
  if (now_ms() < status.next_try_ms) return tell_lasting_trouble(status);

  if (!status.is_announced) {
    Status::update(agent, [](Status& now) { now.is_announced = true; });
    host_.ui().notify(fmt::format(
        "Reflection begins: it reads this agent's conversations in the background, with {} and up to {} tokens a "
        "day, and keeps what it learns in {}. `piso sleeptime --trigger off` turns that off.",
        settings.model.empty() ? model->reference() : settings.model, settings.daily_tokens, agent.memory().string()));
  }
  start(agent, {"--automatic"}, true);
}

void Launcher::start_by_hand(const Agent& agent, const std::string& instruction) {
  if (job_) fail("a reflection is running already");
  start(agent, {"--instruction=" + instruction}, false);
}

void Launcher::start_sync(const Agent& agent) {
  host_.processes().start_background({{"memory", "--agent", agent.id(), "sync"}});
}

void Launcher::start(const Agent& agent, const Strings& arguments, bool is_automatic) {
  Strings command{"reflect", "--agent", agent.id()};
  command.insert(command.end(), arguments.begin(), arguments.end());
  const auto on_exit = [this, agent](int) {
    job_.reset();
    host_.ui().set_status("reflection", "");
    if (!is_reflecting(agent)) tell_lasting_trouble(Status::read(agent));
  };
  job_ = host_.processes().start_background(
      {command, [this, is_automatic](const Json& progress) { hear(progress, is_automatic); }, on_exit});
  host_.ui().set_status("reflection", "reflecting…");
}

void Launcher::hear(const Json& progress, bool is_automatic) {
  const std::string result = progress["result"].string();
  const std::string detail = progress["detail"].string();
  if (result == "held") return host_.ui().warn("A reflection waits for you: " + detail);
  if (result == "parent_dirty" || result == "over_budget") {
    if (is_automatic) return warn_once(result, "Reflection is waiting: " + detail);
  }
  if (is_automatic && !host_.ui().is_interactive()) return;
  if (result == "merged") return host_.ui().notify("Learned: " + detail);
  if (result == "no_changes") return host_.ui().notify("Reflected; there was nothing new to keep.");
  if (is_automatic) return;
  result == "no_payload" ? host_.ui().notify("There is nothing new to reflect on.")
                         : host_.ui().warn(fmt::format("Reflection: {}: {}", result, detail));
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
  if (job_) host_.processes().wait(*job_);
}

}  // namespace sleeptime
