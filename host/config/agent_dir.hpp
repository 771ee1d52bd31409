#pragma once

#include <string_view>
#include <vector>

#include "base/files.hpp"

namespace piso {

/// The folder that piso shares with pi.
struct AgentDir {
  Path root;

  /// `flag` if it is not empty, else PI_CODING_AGENT_DIR, else ~/.pi/agent. Creates nothing.
  static AgentDir locate(std::string_view flag);

  Path operator/(std::string_view name) const { return root / name; }
  Path log_file() const { return root / "piso/logs/piso.log"; }
  Path own_auth_file() const { return root / "piso/auth.json"; }
  Path cache_dir() const { return root / "piso/cache"; }
};

/// Where piso runs, and whether that project's own `.pi` folder counts.
struct Workspace {
  AgentDir agent_dir;
  Path cwd;
  bool trusted = false;

  Path project_dir() const { return cwd / ".pi"; }
  /// The project's folder if it counts, then the agent dir.
  std::vector<Path> config_folders() const;
};

}  // namespace piso
