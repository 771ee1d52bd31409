#include "config/agent_dir.hpp"

#include <string>

#include "config/folders.hpp"

namespace piso {

AgentDir AgentDir::locate(std::string_view flag) {
  const std::string chosen = flag.empty() ? environment_variable("PI_CODING_AGENT_DIR") : std::string(flag);
  return {resolve_path(chosen.empty() ? "~/.pi/agent" : chosen, fs::current_path())};
}

std::vector<Path> Workspace::config_folders() const {
  if (!trusted || real_path(project_dir()) == real_path(agent_dir.root)) return {agent_dir.root};
  return {project_dir(), agent_dir.root};
}

}  // namespace piso
