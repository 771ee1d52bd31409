#include "cli/subcommands.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "frontends/console.hpp"
#include "frontends/terminal/text/quantities.hpp"
#include "plugins/authoring/management.hpp"
#include "session/html_export.hpp"

namespace piso {

std::vector<SubcommandSpec> host_subcommands() {
  const std::vector<FlagSpec> local{{.name = "local", .description = "(-l) In this project's .pi folder"}};
  return {
      {"install", "Install a plugin (a .so, a source file or a CMake folder), or a package of skills and prompts",
       "PATH|git:URL[@REF]|npm:NAME [-l]", local},
      {"remove", "Remove an installed plugin", "NAME [-l]", local},
      {"uninstall", "", "NAME [-l]", local},
      {"update", "Install plugins again from where they came", "[NAME]"},
      {"list", "List the plugins", ""},
      {"plugin", "Make, inspect, enable, disable or require a plugin",
       "new NAME | info FILE | enable NAME | disable NAME | require NAME"},
      {"auth",
       "Sign in, save or remove a key, or add a local server",
       "list | login PROVIDER [--api-key] | logout PROVIDER | local ADDRESS [NAME] | check PROVIDER | refresh PROVIDER",
       {{.name = "no-browser", .description = "With login: only print the page's address"},
        {.name = "json", .description = "With check: answer in JSON"}}},
      {"doctor", "Say which files, model, key and plugins are in use, and what is wrong", ""},
      // pi's own, which would otherwise be sent to a model as a prompt.
      {"config"},
  };
}

std::string run_host_subcommand(Runtime& runtime, const CommandLine& line, const std::stop_token& stop) {
  const std::string& name = line.subcommand->name;
  const std::vector<std::string>& words = line.words;
  const bool local = line.subcommand_flags.contains("local");
  if (name == "install" && words.size() == 1) return install_plugin(runtime, words[0], local, stop);
  if ((name == "remove" || name == "uninstall") && words.size() == 1) return remove_plugin(runtime, words[0], local);
  if (name == "update" && words.size() <= 1) return update_plugins(runtime, words.empty() ? "" : words[0], stop);
  if (name == "list" && words.empty()) return list_plugins(runtime);
  if (name == "plugin" && words.size() == 2) {
    const std::string& action = words[0];
    if (action == "new") return scaffold_plugin(runtime, words[1]);
    if (action == "info") return describe_plugin(runtime, resolve_path(words[1], runtime.workspace().cwd), stop);
    if (action == "enable") return set_plugin_state(runtime, words[1], PluginState::Enabled);
    if (action == "disable") return set_plugin_state(runtime, words[1], PluginState::Disabled);
    if (action == "require") return set_plugin_state(runtime, words[1], PluginState::Required);
  }
  if (name == "config") {
    throw Error("piso has no config command: use piso plugin enable|disable, or edit settings.json");
  }
  throw Error("usage: piso {} {}", name, line.subcommand->usage);
}

void list_models(Runtime& runtime, const std::string& search) {
  std::vector<ModelInfo> models = runtime.models().registry().available();
  if (models.empty()) runtime.models().required();  // Throws, with the ways to configure one.
  std::erase_if(models,
                [&](const ModelInfo& model) { return !contains(to_lower(model.reference()), to_lower(search)); });
  if (models.empty()) return print_notice(fmt::format("no model matches \"{}\"", search));

  std::size_t provider_width = 8;
  std::size_t id_width = 5;
  for (const ModelInfo& model : models) {
    provider_width = std::max(provider_width, model.provider.size());
    id_width = std::max(id_width, model.id.size());
  }
  std::string table;
  const auto add_row = [&](const auto& provider, const auto& id, const auto&... cells) {
    table += fmt::format("{:{}}  {:{}}  {:7}  {:7}  {:8}  {}\n", provider, provider_width, id, id_width, cells...);
  };
  add_row("provider", "model", "context", "max-out", "thinking", "images");
  for (const ModelInfo& model : models) {
    add_row(model.provider, model.id, terminal::short_count(model.context_window),
            terminal::short_count(model.max_tokens), model.reasoning ? "yes" : "no",
            model.accepts_images ? "yes" : "no");
  }
  print_out(table);
}

void export_session(Runtime& runtime, const CommandLine& line) {
  if (line.words.size() > 1) throw Error("usage: piso --export SESSION [OUTPUT]");
  const Path& cwd = runtime.workspace().cwd;
  const auto session = Session::view(resolve_path(line.export_session, cwd), runtime.warn());
  const Path page = export_html(*session, line.words.empty() ? Path() : resolve_path(line.words[0], cwd), cwd);
  print_out(fmt::format("Exported to {}\n", page.string()));
}

}  // namespace piso
