#pragma once

#include <cstdlib>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"
#include "base/text.hpp"
#include "base/warn.hpp"
#include "config/agent_dir.hpp"
#include "config/embedded.hpp"
#include "support/temp_dir.hpp"

namespace piso {

/// A home folder with an agent dir and a trusted project, in an environment without keys.
class ScratchHome {
 public:
  ScratchHome() {
    set_variable("HOME", dir.path());
    for (const Json& provider : parse_json(embedded_file("providers.json"))) {
      for (const Json& name : provider["apiKeyVariable"]) set_variable(name.get<std::string>(), "");
    }
    for (const char* name : {"OPENAI_BASE_URL", "AZURE_OPENAI_BASE_URL", "PI_CACHE_RETENTION"}) set_variable(name, "");
    fs::create_directories(workspace.cwd);
    fs::create_directories(dir / "work/.git");
  }

  ~ScratchHome() {
    for (const auto& [name, value] : saved_) value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
  }

  void set_variable(const std::string& name, const std::string& value) {
    const char* old = std::getenv(name.c_str());
    saved_.try_emplace(name, old != nullptr ? std::optional<std::string>(old) : std::nullopt);
    setenv(name.c_str(), value.c_str(), 1);
  }

  Path user_file(const Path& name, std::string_view text) const { return dir.write("agent" / name, text); }
  Path project_file(const Path& name, std::string_view text) const { return dir.write("work/app" / name, text); }
  std::string warned() const { return join(warnings, "\n"); }

  TempDir dir;
  AgentDir agent_dir{dir / "agent"};
  Workspace workspace{agent_dir, dir / "work/app", true};
  std::vector<std::string> warnings;
  Warn warn = [this](const std::string& line) { warnings.push_back(line); };

 private:
  std::map<std::string, std::optional<std::string>> saved_;
};

using Strings = std::vector<std::string>;

}  // namespace piso
