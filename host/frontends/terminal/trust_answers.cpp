#include "frontends/terminal/trust_answers.hpp"

#include "config/folders.hpp"
#include "config/trust.hpp"
#include "frontends/terminal/text/quantities.hpp"

namespace piso::terminal {

void TrustAnswer::save(const AgentDir& agent_dir, const Path& cwd) const {
  if (saved_for.empty()) return;
  save_trust(agent_dir, saved_for, trusts);
  if (saved_for != real_path(cwd)) forget_trust(agent_dir, cwd);  // The nearer decision would still count.
}

std::vector<TrustAnswer> trust_answers(const Path& cwd) {
  const Path folder = real_path(cwd);
  return {{"Trust it", true, folder},
          {"Trust all in " + short_path(folder.parent_path()), true, folder.parent_path()},
          {"Trust it this time", true, {}},
          {"Do not trust it", false, folder},
          {"Do not trust it this time", false, {}}};
}

}  // namespace piso::terminal
