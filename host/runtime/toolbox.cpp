// Whether a tool is active is decided in layers, each over the one before: piso's default, the setting `defaultTools`,
// the command line, and a plugin's set_active(). A tool that the command line rules out stays off in any case.
#include "runtime/toolbox.hpp"

#include <algorithm>

#include <fnmatch.h>

#include "base/error.hpp"
#include "base/spelling.hpp"
#include "tools/launched_tools.hpp"

namespace piso {
namespace {

using Names = std::vector<std::string>;

const std::string& name_of_tool(const ToolPtr& tool) { return tool->spec().name; }

bool is_adjustment(const std::string& entry) { return entry.starts_with('+') || entry.starts_with('-'); }

bool names_tool(const std::string& entry, const std::string& tool) {
  return ::fnmatch(entry.c_str() + (is_adjustment(entry) ? 1 : 0), tool.c_str(), 0) == 0;
}

/// A list with plain names, or an empty one, is the whole choice; `+name` and `-name` alone adjust the one before.
bool is_whole_choice(const Names& list) { return list.empty() || !std::ranges::all_of(list, is_adjustment); }

bool apply_choice(const Names& list, const std::string& tool, bool active) {
  if (is_whole_choice(list)) active = false;
  for (const std::string& entry : list) {
    if (names_tool(entry, tool)) active = !entry.starts_with('-');
  }
  return active;
}

bool is_ruled_out(const Options& options, const std::string& tool) {
  return (options.tools && !apply_choice(*options.tools, tool, true)) ||
         std::ranges::any_of(options.excluded_tools, [&](const auto& entry) { return names_tool(entry, tool); });
}

bool is_active_by_default(const Options& options, const Settings& settings, const std::string& name, bool is_builtin) {
  bool active = !is_builtin || name == "read" || name == "bash" || name == "edit" || name == "write";
  if (settings.default_tools) {
    // The setting picks among the built-in tools. A plugin's tool stays unless it is named.
    const Names& list = *settings.default_tools;
    const bool named = std::ranges::any_of(list, [&](const auto& entry) { return names_tool(entry, name); });
    if (is_builtin || named) active = apply_choice(list, name, active);
  }
  if (is_builtin && options.no_builtin_tools) active = false;
  return options.tools ? apply_choice(*options.tools, name, active) : active;
}

}  // namespace

Toolbox::Toolbox(ProcessState& process, const CurrentConfiguration& configuration,
                 std::function<Environment()> environment)
    : process_(process),
      configuration_(configuration),
      shell_options_{process.tree,
                     [&configuration] {
                       const auto now = configuration.get();
                       return ShellSettings{now->settings.shell_path, now->settings.shell_command_prefix};
                     },
                     std::move(environment)},
      shell_(make_shell(shell_options_)),
      builtins_(make_builtins({.cwd = process.workspace.cwd}, shell_)) {}

Tools Toolbox::make_builtins(const ToolScope& scope, const std::shared_ptr<Shell>& shell) const {
  EventBus& bus = process_.bus;
  const auto ask = [&bus](event::ToolLaunchGate gate, const std::stop_token& stop) {
    return bus.emit(std::move(gate), stop);
  };
  return make_gated_tools(scope, shell, {[&bus] { return bus.is_handled<event::ToolLaunchGate>(); }, ask});
}

Tools Toolbox::known() const {
  Tools tools = builtins_;
  for (ToolPtr& tool : process_.extensions().tools()) {
    if (const auto replaced = std::ranges::find(tools, name_of_tool(tool), name_of_tool); replaced != tools.end()) {
      *replaced = std::move(tool);
    } else {
      tools.push_back(std::move(tool));
    }
  }
  return tools;
}

Tools Toolbox::all() {
  const Options options = process_.options.get();
  Tools tools = known();
  std::erase_if(tools, [&](const ToolPtr& tool) { return is_ruled_out(options, name_of_tool(tool)); });
  return tools;
}

Tools Toolbox::active() {
  const Options options = process_.options.get();
  const auto configuration = configuration_.get();
  const auto chosen = chosen_.get();
  Tools tools = all();
  std::erase_if(tools, [&](const ToolPtr& tool) {
    const std::string& name = name_of_tool(tool);
    if (const auto choice = chosen.find(name); choice != chosen.end()) return !choice->second;
    return !is_active_by_default(options, configuration->settings, name, builtin(name) != nullptr);
  });
  return tools;
}

Names Toolbox::set_active(const Names& names) {
  std::map<std::string, bool> chosen;
  for (const ToolPtr& tool : known()) chosen[name_of_tool(tool)] = false;
  Names unknown;
  for (const std::string& name : names) {
    if (!chosen.contains(name)) unknown.push_back(name);
    chosen[name] = true;
  }
  chosen_.exchange(std::move(chosen));
  return unknown;
}

void Toolbox::check_names() {
  Names tools;
  std::ranges::transform(known(), std::back_inserter(tools), name_of_tool);
  const auto is_unknown = [&](const std::string& entry) {
    return std::ranges::none_of(tools, [&](const std::string& tool) { return names_tool(entry, tool); });
  };

  const Options options = process_.options.get();
  Names entries = options.tools.value_or(Names{});
  std::ranges::copy(options.excluded_tools, std::back_inserter(entries));
  for (const std::string& entry : entries) {
    const bool may_come_later = entry.find("__") != std::string::npos;  // As plugins name a service's tools.
    if (is_unknown(entry) && !may_come_later) process_.warn()(fmt::format("no tool matches {}", entry));
  }
  // pi shares the setting, so a name that is like none of ours may well be one of its tools.
  for (const std::string& entry : configuration_.get()->settings.default_tools.value_or(Names{})) {
    const auto meant =
        is_unknown(entry) ? nearest_spelling(entry.substr(is_adjustment(entry) ? 1 : 0), tools) : std::nullopt;
    if (meant) process_.warn()(fmt::format("defaultTools: no tool matches {}; did you mean {}?", entry, *meant));
  }
}

ToolPtr Toolbox::builtin(const std::string& name) {
  const auto found = std::ranges::find(builtins_, name, name_of_tool);
  return found != builtins_.end() ? *found : nullptr;
}

}  // namespace piso
