// The Markdown that shapes a session: context files, system prompt files, skills and prompt templates.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/warn.hpp"
#include "config/agent_dir.hpp"
#include "config/settings.hpp"
#include "core/marked_text.hpp"

namespace piso {

struct ContextFile {
  Path path;
  std::string content;
};

struct Skill {
  std::string name;
  std::string description;
  Path file;
  bool hidden_from_model = false;
  bool is_builtin = false;  ///< It comes with piso.
};

struct PromptTemplate {
  std::string name;
  std::string description;
  std::string argument_hint;
  std::string body;
  Path file;
};

struct ResourceOptions {
  bool context_files = true;
  bool skills = true;
  bool templates = true;
  std::vector<Path> skill_paths;  ///< Loaded even when discovery is off; so are the template paths.
  std::vector<Path> template_paths;
};

struct Resources {
  std::vector<ContextFile> context_files;
  std::optional<std::string> system_prompt;  ///< SYSTEM.md
  std::string appended_system_prompt;        ///< APPEND_SYSTEM.md
  std::vector<Skill> skills;
  std::vector<PromptTemplate> templates;

  /// What `/skill:name args` or `/template args` stands for; no value for any other text.
  /// Throws an Error if the skill's file can no longer be read.
  std::optional<MarkedText> expand(const MarkedText& typed) const;
};

Resources load_resources(const Workspace& workspace, const Settings& settings, const ResourceOptions& options,
                         const Warn& warn);

/// The TypeScript extensions, packages and settings that pi would load here and piso does not.
std::vector<std::string> pi_only_resources(const Workspace& workspace, const Settings& settings);

}  // namespace piso
