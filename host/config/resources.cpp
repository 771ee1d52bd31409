#include "config/resources.hpp"

#include <algorithm>
#include <climits>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "config/folders.hpp"
#include "config/json_file.hpp"
#include "config/packages.hpp"
#include "config/prompt_templates.hpp"
#include "config/skills.hpp"
#include "config/text_file.hpp"

namespace piso {
namespace {

std::optional<Path> context_file_in(const Path& folder) {
  for (const char* name : {"AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD"}) {
    if (is_present(folder / name) && !is_folder(folder / name)) return folder / name;
  }
  return std::nullopt;
}

/// If `folder` is a linked worktree, the main one of its repository.
std::optional<Path> main_worktree_of(const Path& folder) try {
  const std::string link = read_file(folder / ".git", PATH_MAX);
  if (!link.starts_with("gitdir:")) return std::nullopt;
  const Path records = real_path(folder / trim(std::string_view(link).substr(7))).parent_path();
  return records.filename() == "worktrees" ? std::optional(records.parent_path().parent_path()) : std::nullopt;
} catch (const Error&) {
  return std::nullopt;
}

/// The most general comes first: the user's own, then each folder from the root down.
std::vector<ContextFile> load_context_files(const Workspace& workspace, const Warn& warn) {
  std::vector<Path> folders = upwards_from(workspace.cwd);
  folders.push_back(workspace.agent_dir.root);
  std::ranges::reverse(folders);
  std::vector<ContextFile> files;
  std::set<Path> seen;
  // A worktree inside its own repository has its own version of that one's file.
  std::set<Path> shadowed;
  for (const Path& folder : folders) {
    const bool may_be_worktree = is_present(folder / ".git") && !is_folder(folder / ".git") && context_file_in(folder);
    const std::optional<Path> main = may_be_worktree ? main_worktree_of(folder) : std::nullopt;
    if (main) shadowed.insert(*main);
  }
  for (const Path& folder : folders) {
    const auto path = context_file_in(folder);
    if (!path || shadowed.contains(real_path(folder)) || !seen.insert(real_path(*path)).second) continue;
    auto content = read_markdown_file(*path, warn);
    if (content && !trim(*content).empty()) files.push_back({*path, std::move(*content)});
  }
  return files;
}

std::optional<std::string> read_nearest(const Workspace& workspace, std::string_view name, const Warn& warn) {
  for (const Path& folder : workspace.config_folders()) {
    if (auto text = read_markdown_file(folder / name, warn)) return text;
  }
  return std::nullopt;
}

std::vector<Path> usual_skill_places(const Workspace& workspace) {
  std::vector<Path> places;
  if (workspace.trusted) {
    places = project_skill_folders(workspace.cwd);
    places.insert(places.begin(), workspace.project_dir() / "skills");
  }
  places.push_back(workspace.agent_dir / "skills");
  places.push_back(home_directory() / ".agents/skills");
  return places;
}

std::vector<Path> usual_template_places(const Workspace& workspace) {
  std::vector<Path> places = workspace.config_folders();
  for (Path& place : places) place /= "prompts";
  return places;
}

/// Where to look, in order of precedence: what was asked for, then, if `discover`, the usual and the configured.
std::vector<Path> search_order(std::vector<Path> places, bool discover, const std::vector<Path>& usual,
                               const PathRules& rules, const Warn& warn) {
  for (const Path& place : places) {
    if (!is_present(place)) warn(fmt::format("cannot load {}: there is no such file or folder", place.native()));
  }
  if (!discover) return places;
  places.insert(places.end(), usual.begin(), usual.end());
  for (const Path& pattern : rules.added) {
    for (Path& place : expand_glob(pattern)) places.push_back(std::move(place));
  }
  return places;
}

bool is_typescript_extension(const Path& entry) {
  const auto holds = [&](const char* name) { return is_present(entry / name); };
  return entry.extension() == ".ts" || entry.extension() == ".js" || holds("index.ts") || holds("index.js") ||
         holds("package.json");
}

}  // namespace

std::optional<MarkedText> Resources::expand(const MarkedText& typed) const {
  const std::string_view input = typed.str();
  if (!input.starts_with('/')) return std::nullopt;
  const std::string_view command = input.substr(0, input.find_first_of(" \t\r\n")).substr(1);
  const MarkedText arguments = typed.slice(trim(input.substr(1 + command.size())));
  for (const Skill& skill : skills) {
    if (command == "skill:" + skill.name) return invoke_skill(skill, arguments);
  }
  const auto found = std::ranges::find(templates, command, &PromptTemplate::name);
  if (found == templates.end()) return std::nullopt;
  return fill_template(found->body, split_template_arguments(arguments));
}

Resources load_resources(const Workspace& workspace, const Settings& settings, const ResourceOptions& options,
                         const Warn& warn) {
  PathRules skills = settings.skills;
  PathRules prompts = settings.prompts;
  if (!settings.pi_extensions.empty()) {
    add_packages(skills, workspace, "skills");
    add_packages(prompts, workspace, "prompts");
  }
  const auto skill_places =
      search_order(options.skill_paths, options.skills, usual_skill_places(workspace), skills, warn);
  const auto template_places =
      search_order(options.template_paths, options.templates, usual_template_places(workspace), prompts, warn);
  return {.context_files = options.context_files ? load_context_files(workspace, warn) : std::vector<ContextFile>(),
          .system_prompt = read_nearest(workspace, "SYSTEM.md", warn),
          .appended_system_prompt = read_nearest(workspace, "APPEND_SYSTEM.md", warn).value_or(""),
          .skills = load_skills(skill_places, skills, warn),
          .templates = load_templates(template_places, prompts, warn)};
}

std::vector<std::string> pi_only_resources(const Workspace& workspace, const Settings& settings) {
  std::vector<std::string> names = settings.pi_extensions;
  for (const std::string& source : packages_without_code(workspace)) std::erase(names, source);
  for (const Path& folder : workspace.config_folders()) {
    for (const Path& entry : visible_entries(folder / "extensions")) {
      if (is_typescript_extension(entry)) names.push_back(entry.filename());
    }
  }
  for (const std::string& key : settings.ignored_keys) names.push_back("the setting " + key);
  return names;
}

}  // namespace piso
