#include "plugins/discovery.hpp"

#include <algorithm>

#include "config/folders.hpp"
#include "plugins/plugin_host.hpp"
#include "runtime/runtime.hpp"

namespace piso::plugins {

bool is_source_file(const Path& file) {
  const Path extension = file.extension();
  return extension == ".cpp" || extension == ".cc" || extension == ".c";
}

Path extensions_folder(const Workspace& workspace, bool of_project) {
  return of_project ? workspace.cwd / ".pi/extensions" : workspace.agent_dir / "extensions";
}

std::vector<Path> plugin_files_in(const Path& folder) {
  std::vector<Path> files = visible_entries(folder);
  std::erase_if(files, [](const Path& file) { return file.extension() != ".so" && !is_source_file(file); });
  return files;
}

Path plugin_file_at(const Path& path) {
  Path named = path.has_filename() ? path : path.parent_path();
  for (const Path& file : plugin_files_in(named)) {
    if (file.stem() == named.filename()) return file;
  }
  return named;
}

std::vector<PluginSource> discover_plugins(const Runtime& runtime, const PluginSelection& selection) {
  using Origin = PluginSource::Origin;
  const Workspace& workspace = runtime.workspace();
  const auto settings = runtime.settings();

  std::vector<PluginSource> found;
  const auto add = [&](const std::vector<Path>& paths, Origin origin) {
    for (const Path& path : paths) {
      const bool is_named = origin == Origin::Settings || origin == Origin::CommandLine;
      const Path file = is_named ? plugin_file_at((workspace.cwd / path).lexically_normal()) : path;
      const std::string name = file.stem();
      std::erase_if(found, [&](const PluginSource& earlier) { return earlier.name == name; });
      const bool disabled = origin != Origin::CommandLine && std::ranges::count(settings->disabled_plugins, name) > 0;
      found.push_back({name, file, origin, disabled});
    }
  };
  if (selection.discover) {
    add(plugin_files_in(runtime.tree().bundled_plugins()), Origin::Bundled);
    add(plugin_files_in(extensions_folder(workspace, false)), Origin::User);
    if (workspace.trusted) add(plugin_files_in(extensions_folder(workspace, true)), Origin::Project);
    add(settings->plugins, Origin::Settings);
  }
  add(selection.named, Origin::CommandLine);
  return found;
}

}  // namespace piso::plugins
