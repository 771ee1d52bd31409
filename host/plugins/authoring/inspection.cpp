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
                         source.required   ? "required"
                         : source.disabled ? "disabled"
                                           : "enabled",
                         source.file.string());
  }
  const Path of_project = plugins::extensions_folder(runtime.workspace(), true);
  if (!runtime.workspace().trusted && !plugins::plugin_files_in(of_project).empty()) {
    table += fmt::format("The plugins in {} do not load, as the project is not trusted.\n", of_project.string());
  }
  return table;
}

std::string set_plugin_state(const Runtime& runtime, const std::string& name, PluginState state) {
  const std::vector<plugins::PluginSource> sources = plugins::discover_plugins(runtime, {});
  const auto source = std::ranges::find(sources, name, &plugins::PluginSource::name);
  const auto settings = runtime.settings();
  const bool is_listed =
      std::ranges::count(settings->disabled_plugins, name) + std::ranges::count(settings->required_plugins, name) > 0;
  if (source == sources.end() && (!is_listed || state == PluginState::Required)) {
    throw Error("there is no plugin named {}; `piso list` shows them", name);
  }
  const bool is_off_by_default = source != sources.end() && source->off_by_default;
  update_json_file(runtime.workspace().agent_dir / "settings.json", [&](Json& file) {
    const auto set_listed = [&](const char* key, bool listed) {
      std::vector<std::string> names = strings_of(field(file, key));
      std::erase(names, name);
      if (listed) names.push_back(name);
      if (listed || file.contains(key)) file[key] = names;
    };
    set_listed("disabledPlugins", state == PluginState::Disabled && !is_off_by_default);
    set_listed("enabledPlugins", state == PluginState::Enabled && is_off_by_default);
    set_listed("requiredPlugins", state == PluginState::Required);
  });
  if (state == PluginState::Required) return fmt::format("piso now requires {}\n", name);
  return fmt::format("{} {}\n", state == PluginState::Enabled ? "Enabled" : "Disabled", name);
}

std::string describe_plugin(Runtime& runtime, const Path& file, const std::stop_token& stop) {
  plugins::Hub hub(runtime, {.named = {file}, .discover = false});
  plugins::Loader loader(hub);
  if (const auto failures = loader.load(stop); !failures.empty()) throw Error("{}", failures.front());

  const plugins::PluginPtr plugin = hub.registry.active().back();  // Required plugins come before it.
  std::string report =
      fmt::format("{} {}\n{}\n\n", plugin->name(), plugin->manifest().version, plugin->manifest().description);
  for (const plugins::RegistrationPtr& entry : hub.registry.of(*plugin)) {
    report += fmt::format("  {:15} {}{}{}\n", name_of(entry->kind), entry->name, entry->text.empty() ? "" : ": ",
                          one_line(entry->text, 100));
  }
  return report;
}

}  // namespace piso
