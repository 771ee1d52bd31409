#include "memory/tree.hpp"

#include <algorithm>

#include "support/secrets.hpp"

namespace sleeptime {
namespace {

bool has_front_matter(std::string_view bytes) {
  const Document document = Document::parse(bytes);
  return !document.name.empty() && !document.description.empty();
}

std::optional<std::string> find_file_violation(const Tree& before, const std::string& path, const std::string& text) {
  const std::string old_text = text_in(before, path);
  const std::size_t size = count_characters(text);
  if (!is_text(text) && is_text(old_text)) return path + " is not UTF-8 text";
  if (size > kMaxFileCharacters && size > count_characters(old_text)) {
    return fmt::format("{} would have {} characters, and the limit is {}: shorten it, or move a part to another file",
                       path, size, kMaxFileCharacters);
  }
  if (needs_front_matter(path) && !has_front_matter(text) && (!before.contains(path) || has_front_matter(old_text))) {
    return path +
           " must begin with YAML front matter: a line \"---\", \"name: ...\", \"description: ...\" and a line \"---\"";
  }
  if (has_secret(join(new_lines(old_text, text), "\n")) || (has_secret(path) && !before.contains(path))) {
    return redact_secrets(path) +
           " would hold a key, token or password: leave it out, and at most say where it is kept";
  }
  return std::nullopt;
}

}  // namespace

Tree initial_tree() {
  return {{kIndexFile,
           "# Memory\n\n"
           "- human.md: the user\n"
           "- persona.md: how the agent should work\n"
           "- projects/: a folder for each project\n"
           "- skills/: procedures, each in NAME/SKILL.md\n"},
          {"human.md", front_matter_for("human", "Who the user is and what they prefer")},
          {"persona.md", front_matter_for("persona", "How the user wants the agent to work")}};
}

Tree read_tree(const Path& folder) {
  Tree tree;
  for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    if (entry->path().filename() == ".git") {
      entry.disable_recursion_pending();
    } else if (fs::is_regular_file(entry->symlink_status())) {
      tree[entry->path().lexically_relative(folder)] = read_file(entry->path()).value_or("");
    }
  }
  return tree;
}

std::string text_in(const Tree& tree, const std::string& path) {
  const auto found = tree.find(path);
  return found == tree.end() ? "" : decode_text(found->second);
}

Strings changed_paths(const Tree& before, const Tree& after) {
  Strings paths;
  for (const auto& [path, content] : after) {
    if (!before.contains(path) || before.at(path) != content) paths.push_back(path);
  }
  for (const auto& [path, content] : before) {
    if (!after.contains(path)) paths.push_back(path);
  }
  return paths;
}

bool is_stray(std::string_view path) {
  const bool is_odd = std::ranges::any_of(path, [](unsigned char c) { return c < ' ' || c == '\\'; }) || !is_text(path);
  return is_odd || path.starts_with('.') || contains(path, "/.") ||
         !(path.ends_with(".md") || path.starts_with("skills/"));
}

bool needs_front_matter(std::string_view path) {
  return path.starts_with("skills/") ? path.ends_with("/SKILL.md") : path != kIndexFile;
}

std::string project_of(std::string_view path) {
  constexpr std::string_view kFolder = "projects/";
  const std::size_t end = path.find('/', kFolder.size());
  return path.starts_with(kFolder) && end != std::string_view::npos
             ? std::string(path.substr(kFolder.size(), end - kFolder.size()))
             : "";
}

std::string notes_of(const std::string& project) {
  return project.empty() ? "human.md" : fmt::format("projects/{}/notes.md", project);
}

std::size_t prompt_characters(const Tree& tree) {
  std::size_t root = 0;
  std::size_t largest_project = 0;
  std::map<std::string, std::size_t> projects;
  for (const auto& [path, content] : tree) {
    if (is_stray(path)) continue;
    const std::size_t size = count_characters(decode_text(content));
    if (is_root_file(path)) root += size;
    if (const std::string project = project_of(path); !project.empty()) {
      projects[project] += size;
      largest_project = std::max(largest_project, projects[project]);
    }
  }
  return root + largest_project;
}

bool is_nearly_full(const Tree& tree) {
  const auto is_large = [](const auto& file) {
    return !is_stray(file.first) && !file.first.starts_with(kOverflowFolder) &&
           count_characters(file.second) > kMaxFileCharacters * 4 / 5;
  };
  return prompt_characters(tree) > kMaxPromptCharacters * 4 / 5 || std::ranges::any_of(tree, is_large);
}

std::optional<std::string> find_violation(const Tree& before, const Tree& after) {
  for (const std::string& path : changed_paths(before, after)) {
    if (!after.contains(path) || is_stray(path)) continue;
    if (auto violation = find_file_violation(before, path, text_in(after, path))) return violation;
  }
  const std::size_t size = prompt_characters(after);
  if (size <= kMaxPromptCharacters || size <= prompt_characters(before)) return std::nullopt;
  return fmt::format(
      "the files that are always in the prompt would have {} characters, and the limit is {}: merge or "
      "shorten entries, or move details to a file in a subfolder such as notes/",
      size, kMaxPromptCharacters);
}

std::optional<std::string> find_wipe(const Tree& before, const Tree& after) {
  constexpr std::size_t kLeastLines = 10;
  for (const std::string& path : changed_paths(before, after)) {
    const std::string old_text = text_in(before, path);
    if (lines_of(old_text).size() < kLeastLines) continue;
    const std::size_t lines = new_lines("", old_text).size();
    const std::size_t lost = new_lines(text_in(after, path), old_text).size();
    if (2 * lost > lines) return fmt::format("it removes {} of the {} lines of {}", lost, lines, path);
  }
  return std::nullopt;
}

}  // namespace sleeptime
