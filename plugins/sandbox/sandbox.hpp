#pragma once

#include <string>
#include <vector>

#include <piso/host.hpp>

#include "bubblewrap.hpp"
#include "config.hpp"
#include "git_paths.hpp"

namespace sandbox {

/// A new folder that is removed with all that it holds.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  const Path& path() const { return path_; }

 private:
  Path path_;
};

/// The sandbox of one project. What may be written is fixed when it is made. What is protected and hidden is looked up
/// again for each call, because commands and the user keep changing the files.
class Sandbox {
 public:
  /// Throws, saying what to do, unless a trial command has run in it.
  explicit Sandbox(piso::sdk::Host host);

  /// Gives the call a launcher, or refuses it.
  void confine(piso::sdk::event::ToolLaunch& launch) const;
  /// Undoes the one kind of change to git's data that mounts cannot prevent.
  void check_repositories() const;

  bool has_network() const { return config_.network; }

 private:
  FileRules current_rules(const std::vector<std::string>& programs) const;
  std::vector<std::string> launcher_argv(const FileRules& rules, const Path& cwd) const;
  std::string refusal_of_file(const FileRules& rules, const std::string& tool, const Path& path) const;

  piso::sdk::Host host_;
  Path project_;
  Path home_;
  Path agent_dir_;
  Config config_;
  Repositories repositories_;
  TempFolder temp_folder_;
  FileRules fixed_rules_;
  Path bubblewrap_;
  std::vector<std::string> secret_variables_;
};

}  // namespace sandbox
