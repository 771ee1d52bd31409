#include "plugins/discovery.hpp"

#include <algorithm>

#include "base/json.hpp"
#include "config/embedded.hpp"
#include "config/folders.hpp"
#include "config/json_file.hpp"
#include "runtime/runtime.hpp"

namespace piso::plugins {
namespace {

/// NAME.plugin.json, beside the plugin, holds what must be known of it before it is opened.
Json read_description(const PluginSource& source, const Warn& warn) {
  const Path file = source.file.parent_path() / (source.name + ".plugin.json");
  std::error_code ignored;
  if (!fs::exists(file, ignored)) return {};
  return read_config_file(file, parse_json(embedded_file("plugin.schema.json")), warn);
}

void decide_state(PluginSource& source, const Settings& settings, const PluginSelection& selection, const Warn& warn) {
  const Json description = read_description(source, warn);
  const auto is_in = [](const std::vector<std::string>& names, const std::string& name) {
    return std::ranges::count(names, name) > 0;
  };
  source.off_by_default = bool_field(description, "offByDefault");
  bool is_asked_for = source.origin == PluginSource::Origin::CommandLine;
  for (const Json& flag : field(description, "flags")) {
    source.flags.push_back(flag_from_json(flag, source.name));
    if (source.off_by_default && is_in(selection.unknown_flags, source.flags.back().name)) is_asked_for = true;
  }
  const bool is_enabled = !is_in(settings.disabled_plugins, source.name) &&
                          (!source.off_by_default || is_in(settings.enabled_plugins, source.name));
  source.required = is_in(settings.required_plugins, source.name) ||
                    (bool_field(description, "requiredWhenOn") && (is_enabled || is_asked_for));
  source.disabled = !source.required && !is_asked_for && !(is_enabled && selection.discover);
}

}  // namespace

FlagSpec flag_from_json(const Json& json, const std::string& plugin) {
  return {string_field(json, "name"), string_field(json, "description"), bool_field(json, "takesValue"), plugin};
}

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
      PluginSource source{.file = path, .origin = origin};
      if (source.is_named_by_user()) source.file = plugin_file_at((workspace.cwd / path).lexically_normal());
      source.name = source.file.stem();
      decide_state(source, *settings, selection, runtime.warn());
      // A file that takes the place of another plugin takes over its flags, and is required if that was.
      const auto earlier = std::ranges::find(found, source.name, &PluginSource::name);
      if (earlier != found.end()) {
        source.required = source.required || earlier->required;
        source.disabled = source.disabled && !source.required;
        if (source.flags.empty()) source.flags = earlier->flags;
        found.erase(earlier);
      }
      found.push_back(std::move(source));
    }
  };
  add(plugin_files_in(runtime.tree().bundled_plugins()), Origin::Bundled);
  add(plugin_files_in(extensions_folder(workspace, false)), Origin::User);
  if (workspace.trusted) add(plugin_files_in(extensions_folder(workspace, true)), Origin::Project);
  add(settings->plugins, Origin::Settings);
  add(selection.named, Origin::CommandLine);
  return found;
}

std::vector<std::string> missing_required_plugins(const Runtime& runtime, const std::vector<PluginSource>& sources) {
  std::vector<std::string> names = runtime.settings()->required_plugins;
  std::erase_if(names,
                [&](const std::string& name) { return std::ranges::count(sources, name, &PluginSource::name) > 0; });
  return names;
}

}  // namespace piso::plugins
