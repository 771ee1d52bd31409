#include "runtime/toolbox.hpp"

#include <algorithm>

#include <fnmatch.h>

#include "base/error.hpp"
#include "base/spelling.hpp"
#include "runtime/runtime.hpp"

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

}  // namespace

Tools Toolbox::known() {
  Tools tools = builtins();
  for (ToolPtr& tool : runtime_.extensions().tools()) {
    const auto replaced = std::ranges::find(tools, name_of_tool(tool), name_of_tool);
    (replaced != tools.end() ? *replaced : tools.emplace_back()) = std::move(tool);
  }
  return tools;
}

Tools Toolbox::all() {
  Tools tools = known();
  std::erase_if(tools, [&](const ToolPtr& tool) { return is_ruled_out(runtime_.options(), name_of_tool(tool)); });
  return tools;
}

Tools Toolbox::active() {
  Tools tools = all();
  const std::lock_guard lock(mutex_);
  std::erase_if(tools, [&](const ToolPtr& tool) {
    const std::string& name = name_of_tool(tool);
    if (const auto choice = chosen_.find(name); choice != chosen_.end()) return !choice->second;
    return !is_active_by_default(name, std::ranges::find(builtins_, name, name_of_tool) != builtins_.end());
  });
  return tools;
}

bool Toolbox::is_active_by_default(const std::string& name, bool is_builtin) const {
  const Options& options = runtime_.options();
  bool active = !is_builtin || name == "read" || name == "bash" || name == "edit" || name == "write";
  if (const auto settings = runtime_.settings(); settings->default_tools) {
    // The setting picks among the built-in tools. A plugin's tool stays unless it is named.
    const Names& list = *settings->default_tools;
    const bool named = std::ranges::any_of(list, [&](const auto& entry) { return names_tool(entry, name); });
    if (is_builtin || named) active = apply_choice(list, name, active);
  }
  if (is_builtin && options.no_builtin_tools) active = false;
  return options.tools ? apply_choice(*options.tools, name, active) : active;
}

void Toolbox::set_active(const Names& names) {
  std::map<std::string, bool> chosen;
  for (const ToolPtr& tool : known()) chosen[name_of_tool(tool)] = false;
  for (const std::string& name : names) {
    if (!chosen.contains(name)) throw Error("there is no tool named {}", name);
    chosen[name] = true;
  }
  const std::lock_guard lock(mutex_);
  chosen_ = std::move(chosen);
}

void Toolbox::check_names() {
  Names tools;
  std::ranges::transform(known(), std::back_inserter(tools), name_of_tool);
  const auto is_unknown = [&](const std::string& entry) {
    return std::ranges::none_of(tools, [&](const std::string& tool) { return names_tool(entry, tool); });
  };

  Names entries = runtime_.options().tools.value_or(Names{});
  std::ranges::copy(runtime_.options().excluded_tools, std::back_inserter(entries));
  for (const std::string& entry : entries) {
    if (is_unknown(entry)) runtime_.warn()(fmt::format("no tool matches {}", entry));
  }
  // pi shares the setting, so a name that is like none of ours may well be one of its tools.
  for (const std::string& entry : runtime_.settings()->default_tools.value_or(Names{})) {
    const auto meant =
        is_unknown(entry) ? nearest_spelling(entry.substr(is_adjustment(entry) ? 1 : 0), tools) : std::nullopt;
    if (meant) runtime_.warn()(fmt::format("defaultTools: no tool matches {}; did you mean {}?", entry, *meant));
  }
}

ToolPtr Toolbox::builtin(const std::string& name) {
  const Tools tools = builtins();
  const auto found = std::ranges::find(tools, name, name_of_tool);
  return found != tools.end() ? *found : nullptr;
}

Tools Toolbox::builtins() {
  const auto its_shell = shell();
  const std::lock_guard lock(mutex_);
  if (builtins_.empty()) builtins_ = make_builtin_tools({.cwd = runtime_.workspace().cwd}, its_shell);
  return builtins_;
}

std::shared_ptr<Shell> Toolbox::shell() {
  const std::lock_guard lock(mutex_);
  if (!shell_) shell_ = make_shell(shell_options());
  return shell_;
}

ShellOptions Toolbox::shell_options() const {
  const auto environment = [&runtime = runtime_] {
    const auto session = runtime.session();
    Environment variables{{"AI_AGENT", "piso"},
                          {"PI_CODING_AGENT", "true"},
                          {"PI_SESSION_ID", session->header().id},
                          {"PI_SESSION_FILE", session->file().string()},
                          {"PI_REASONING_LEVEL", std::string(name_of(runtime.models().thinking()))}};
    if (const auto model = runtime.models().current()) {
      variables["PI_PROVIDER"] = model->provider;
      variables["PI_MODEL"] = model->id;
    }
    return variables;
  };
  const auto settings = runtime_.settings();
  return {runtime_.tree(), settings->shell_path, settings->shell_command_prefix, environment};
}

}  // namespace piso
