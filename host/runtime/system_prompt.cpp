#include "runtime/system_prompt.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.hpp"

namespace piso {
namespace {

constexpr std::string_view kRole =
    "You are a coding agent running in piso, a terminal program. You work on the user's project through tools, and "
    "the user reads your replies in a terminal.";

constexpr std::string_view kStandingRules =
    "- Look at code before you change it, and check a change by running it where you can.\n"
    "- Report what you did and saw. Say so when something failed or was not checked.\n"
    "- Be brief, answer in the user's language, and name files by their path.";

bool can_open_files(const Tools& tools) {
  return std::ranges::any_of(
      tools, [](const ToolPtr& tool) { return tool->spec().name == "read" || tool->spec().name == "bash"; });
}

std::string default_instructions(const Tools& tools, const std::vector<Skill>& skills) {
  std::string snippets;
  std::vector<std::string> rules;
  for (const ToolPtr& tool : tools) {
    const ToolSpec& spec = tool->spec();
    if (!spec.prompt_snippet.empty()) snippets += fmt::format("\n- {}: {}", spec.name, spec.prompt_snippet);
    for (const std::string& guideline : spec.prompt_guidelines) {
      if (std::ranges::find(rules, "- " + guideline) == rules.end()) rules.push_back("- " + guideline);
    }
  }
  rules.emplace_back(kStandingRules);
  const auto guide = std::ranges::find(skills, true, &Skill::is_builtin);
  if (guide != skills.end() && can_open_files(tools)) {
    rules.push_back("- To extend piso itself with a plugin, first read " + guide->file.string());
  }
  return fmt::format("{}{}{}\n\nHow to work:\n{}", kRole, snippets.empty() ? "" : "\n\nYour tools:", snippets,
                     join(rules, "\n"));
}

std::string project_instructions(const std::vector<ContextFile>& files) {
  if (files.empty()) return {};
  std::string text = "The user keeps these instructions for this project. Where they differ, a later file wins.";
  for (const ContextFile& file : files) {
    text += fmt::format("\n\n<instructions file=\"{}\">\n{}\n</instructions>", file.path.string(), trim(file.content));
  }
  return text;
}

std::string skill_list(const std::vector<Skill>& skills, const Tools& tools) {
  if (!can_open_files(tools)) return {};
  std::string list;
  for (const Skill& skill : skills) {
    if (skill.hidden_from_model) continue;
    list += fmt::format("\n- {} ({}): {}", skill.name, skill.file.string(),
                        replace_all(trim(skill.description), "\n", " "));
  }
  if (list.empty()) return {};
  return "Skills are instructions for particular tasks. When one fits the task, read its file first; paths in it are "
         "relative to its folder." +
         list;
}

}  // namespace

void add_plugin_guide(Resources& resources, const InstallTree& tree) {
  const std::string name = "piso-plugins";
  const Path file = tree.prefix / "share/piso/skills" / name / "SKILL.md";
  std::error_code unreadable;
  if (std::ranges::count(resources.skills, name, &Skill::name) > 0 || !fs::exists(file, unreadable)) return;
  resources.skills.push_back({.name = name,
                              .description = "Write a plugin for piso",
                              .file = file,
                              .hidden_from_model = true,
                              .is_builtin = true});
}

std::string build_system_prompt(const Options& options, const Resources& resources, const Tools& tools,
                                const std::vector<std::string>& plugin_sections, const Path& cwd) {
  std::string prompt;
  const auto add = [&](const std::string& part) {
    if (!part.empty()) prompt.append(prompt.empty() ? "" : "\n\n").append(part);
  };

  const auto& replacement = options.system_prompt ? options.system_prompt : resources.system_prompt;
  add(replacement ? *replacement : default_instructions(tools, resources.skills));
  if (options.appended_system_prompts.empty()) add(resources.appended_system_prompt);
  std::ranges::for_each(options.appended_system_prompts, add);
  add(project_instructions(resources.context_files));
  add(skill_list(resources.skills, tools));
  std::ranges::for_each(plugin_sections, add);
  add("Working folder: " + cwd.string());
  return prompt;
}

}  // namespace piso
