#include <fmt/core.h>

#include "frontends/frontends.hpp"
#include "frontends/terminal/dialogs/picker.hpp"
#include "frontends/terminal/text/quantities.hpp"
#include "frontends/terminal/trust_answers.hpp"
#include "frontends/terminal/tty/device.hpp"

namespace piso {
namespace {

/// Before there is a session, and so a scene.
void run_alone(terminal::Dialog& dialog, const std::stop_token& stop) {
  terminal::TtyDevice tty;
  const Wakeup stopped;
  const std::stop_callback on_signal(stop, [&] { stopped.signal(); });
  while (!tty.is_closed() && !stop.stop_requested()) {
    tty.draw({.live = dialog.view(tty.size())}, tty.size());
    for (const KeyPress& key : tty.wait(stopped.fd())) {
      if (key.name == "ctrl+c" || !dialog.handle_key(key)) return;
    }
  }
}

}  // namespace

bool ask_for_trust(const AgentDir& agent_dir, const Path& cwd, const std::stop_token& stop) {
  const std::vector<terminal::TrustAnswer> answers = terminal::trust_answers(cwd);
  terminal::Choices choices{
      .title = fmt::format("Trust {}?\nThis project has settings, skills or plugins of its own, which can run code.",
                           terminal::short_path(cwd))};
  for (const terminal::TrustAnswer& answer : answers) choices.items.push_back({answer.label});
  terminal::Picker picker(std::move(choices));
  run_alone(picker, stop);
  const std::optional<terminal::Choice> choice = picker.choice();
  if (!choice) return false;
  const terminal::TrustAnswer& answer = answers[choice->index];
  answer.save(agent_dir, cwd);
  return answer.trusts;
}

}  // namespace piso
