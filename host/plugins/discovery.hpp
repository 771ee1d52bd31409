// Which plugins there are. Nothing here opens one.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/enum_names.hpp"
#include "base/files.hpp"
#include "config/agent_dir.hpp"

namespace piso {
class Runtime;
struct PluginSelection;
}  // namespace piso

namespace piso::plugins {

struct PluginSource {
  /// In load order.
  enum class Origin { Bundled, User, Project, Settings, CommandLine };

  std::string name;
  Path file;
  Origin origin;
  bool disabled = false;

  /// Whether the user named the file, so that it must load.
  bool is_required() const { return origin == Origin::Settings || origin == Origin::CommandLine; }
};

inline std::string_view name_of(PluginSource::Origin origin) {
  using enum PluginSource::Origin;
  return enum_names<PluginSource::Origin>(
             {{Bundled, "bundled"}, {User, "user"}, {Project, "project"}, {Settings, "settings"}, {CommandLine, "-e"}})
      .name_of(origin);
}

bool is_source_file(const Path& file);
Path extensions_folder(const Workspace& workspace, bool of_project);
/// The shared objects and source files in a folder, by name.
std::vector<Path> plugin_files_in(const Path& folder);
/// A file as it is; for a folder NAME, the NAME.cpp, NAME.c or NAME.so in it, if there is one.
Path plugin_file_at(const Path& path);

/// In load order, disabled ones included. Of those that share a name, only the last is listed.
std::vector<PluginSource> discover_plugins(const Runtime& runtime, const PluginSelection& selection);

}  // namespace piso::plugins
