#include <fmt/core.h>

#include "config/trust.hpp"
#include "frontends/frontends.hpp"
#include "frontends/terminal/dialogs/picker.hpp"
#include "frontends/terminal/text/quantities.hpp"
#include "frontends/terminal/tty/console.hpp"

namespace piso {
namespace {

/// Before there is a session, and so a scene.
void run_alone(terminal::Dialog& dialog, const std::stop_token& stop) {
  terminal::Console console;
  const Wakeup stopped;
  const std::stop_callback on_signal(stop, [&] { stopped.signal(); });
  while (!console.is_closed() && !stop.stop_requested()) {
    console.draw({.live = dialog.view(console.size())}, console.size());
    for (const KeyPress& key : console.wait(stopped.fd())) {
      if (key.name == "ctrl+c" || !dialog.handle_key(key)) return;
    }
  }
}

}  // namespace

bool ask_for_trust(const AgentDir& agent_dir, const Path& cwd, const std::stop_token& stop) {
  struct Answer {
    std::string label;
    bool trusts;
    Path saved_for;
  };
  const std::vector<Answer> answers{
      {"Trust it", true, cwd},
      {"Trust all in " + terminal::short_path(cwd.parent_path()), true, cwd.parent_path()},
      {"Trust it this time", true, {}},
      {"Do not trust it", false, cwd},
      {"Do not trust it this time", false, {}}};
  terminal::Choices choices{
      .title = fmt::format("Trust {}?\nThis project has settings, skills or plugins of its own, which can run code.",
                           terminal::short_path(cwd))};
  for (const Answer& answer : answers) choices.items.push_back({answer.label});
  terminal::Picker picker(std::move(choices));
  run_alone(picker, stop);
  const std::optional<terminal::Choice> choice = picker.choice();
  if (!choice) return false;
  const Answer& answer = answers[choice->index];
  if (!answer.saved_for.empty()) save_trust(agent_dir, answer.saved_for, answer.trusts);
  return answer.trusts;
}

}  // namespace piso
