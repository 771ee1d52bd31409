// Which plugins there are. Nothing here opens one.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/enum_names.hpp"
#include "base/files.hpp"
#include "base/json_fwd.hpp"
#include "config/agent_dir.hpp"
#include "plugins/plugin_host.hpp"

namespace piso::plugins {

struct PluginSource {
  /// In load order.
  enum class Origin { Bundled, User, Project, Settings, CommandLine };

  std::string name;
  Path file;
  Origin origin;
  bool off_by_default = false;
  bool disabled = false;
  bool required = false;          ///< It loads even under `--no-extensions`, and piso does not run without it.
  std::vector<FlagSpec> flags{};  ///< Accepted even while it is not loaded. They turn it on if it is off by default.

  bool is_named_by_user() const { return origin == Origin::Settings || origin == Origin::CommandLine; }
};

inline std::string_view name_of(PluginSource::Origin origin) {
  using enum PluginSource::Origin;
  return enum_names<PluginSource::Origin>(
             {{Bundled, "bundled"}, {User, "user"}, {Project, "project"}, {Settings, "settings"}, {CommandLine, "-e"}})
      .name_of(origin);
}

FlagSpec flag_from_json(const Json& json, const std::string& plugin);

bool is_source_file(const Path& file);
Path extensions_folder(const Workspace& workspace, bool of_project);
/// The shared objects and source files in a folder, by name.
std::vector<Path> plugin_files_in(const Path& folder);
/// If `path` is a folder NAME that holds NAME.cpp, NAME.c or NAME.so, returns that file. Otherwise returns `path`.
Path plugin_file_at(const Path& path);

/// Returns the plugins in load order, disabled ones included. Of those that share a name, only the last is listed.
std::vector<PluginSource> discover_plugins(const Runtime& runtime, const PluginSelection& selection);

/// The names in the setting `requiredPlugins` that none of the sources has.
std::vector<std::string> missing_required_plugins(const Runtime& runtime, const std::vector<PluginSource>& sources);

}  // namespace piso::plugins
