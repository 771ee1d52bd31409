#include <algorithm>

#include "base/json.hpp"
#include "base/text.hpp"
#include "config/json_file.hpp"
#include "plugins/authoring/management.hpp"
#include "plugins/loader.hpp"

namespace piso {

std::string list_plugins(const Runtime& runtime) {
  const std::vector<plugins::PluginSource> sources = plugins::discover_plugins(runtime, {});
  std::size_t width = 0;
  for (const auto& source : sources) width = std::max(width, source.name.size());
  std::string table;
  for (const auto& source : sources) {
    table += fmt::format("{:{}}  {:8}  {:8}  {}\n", source.name, width, name_of(source.origin),
                         source.disabled ? "disabled" : "enabled", source.file.string());
  }
  const Path of_project = plugins::extensions_folder(runtime.workspace(), true);
  if (!runtime.workspace().trusted && !plugins::plugin_files_in(of_project).empty()) {
    table += fmt::format("The plugins in {} do not load, as the project is not trusted.\n", of_project.string());
  }
  return table;
}

std::string set_plugin_enabled(const Runtime& runtime, const std::string& name, bool enabled) {
  const std::vector<plugins::PluginSource> sources = plugins::discover_plugins(runtime, {});
  const bool is_known = std::ranges::count(sources, name, &plugins::PluginSource::name) > 0 ||
                        std::ranges::count(runtime.settings()->disabled_plugins, name) > 0;
  if (!is_known) throw Error("there is no plugin named {}; `piso list` shows them", name);
  update_json_file(runtime.workspace().agent_dir / "settings.json", [&](Json& settings) {
    std::vector<std::string> disabled = strings_of(field(settings, "disabledPlugins"));
    std::erase(disabled, name);
    if (!enabled) disabled.push_back(name);
    settings["disabledPlugins"] = disabled;
  });
  return fmt::format("{} {}\n", enabled ? "Enabled" : "Disabled", name);
}

std::string describe_plugin(Runtime& runtime, const Path& file, const std::stop_token& stop) {
  plugins::Hub hub(runtime, {.named = {file}, .discover = false});
  plugins::Loader loader(hub);
  if (const auto failures = loader.load(stop); !failures.empty()) throw Error("{}", failures.front());

  const plugins::PluginPtr plugin = hub.registry.active().front();
  std::string report =
      fmt::format("{} {}\n{}\n\n", plugin->name(), plugin->manifest().version, plugin->manifest().description);
  for (const plugins::RegistrationPtr& entry : hub.registry.of(*plugin)) {
    report += fmt::format("  {:15} {}{}{}\n", name_of(entry->kind), entry->name, entry->text.empty() ? "" : ": ",
                          one_line(entry->text, 100));
  }
  return report;
}

}  // namespace piso
