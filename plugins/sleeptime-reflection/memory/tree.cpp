#include "memory/tree.hpp"

#include <algorithm>

#include <yaml-cpp/yaml.h>

#include "support/secrets.hpp"

namespace sleeptime {
namespace {

std::string front_matter_for(std::string_view name, std::string_view description) {
  YAML::Emitter yaml;
  yaml << YAML::BeginMap << YAML::Key << "name" << YAML::Value << std::string(name) << YAML::Key << "description"
       << YAML::Value << std::string(description) << YAML::EndMap;
  return fmt::format("---\n{}\n---\n\n", yaml.c_str());
}

bool needs_front_matter(std::string_view path) {
  return path.starts_with("skills/") ? path.ends_with("/SKILL.md") : path != kIndexFile;
}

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

std::string bullet_text(std::string_view line) {
  line = trim(line);
  if (line.starts_with("- ") || line.starts_with("* ")) line.remove_prefix(2);
  return one_line(line, kMaxFileCharacters + 1);
}

bool is_same_bullet(std::string_view one, std::string_view other) {
  const auto bare = [](std::string_view line) {
    std::string text = to_lower(bullet_text(line));
    return text.ends_with('.') ? text.substr(0, text.size() - 1) : text;
  };
  return bare(one) == bare(other);
}

}  // namespace

Document Document::parse(std::string_view bytes) {
  Document document{.body = decode_text(bytes)};
  const std::string& text = document.body;
  const auto end_of_line = [&](std::size_t start) { return std::min(text.find('\n', start), text.size() - 1) + 1; };
  const auto is_fence = [&](std::size_t start) {
    return text[start] == '-' && trim(text.substr(start, end_of_line(start) - start)) == "---";
  };
  if (text.empty() || !is_fence(0)) return document;
  const std::size_t open = end_of_line(0);
  std::size_t close = open;
  while (close < text.size() && !is_fence(close)) close = end_of_line(close);
  if (close == text.size()) return document;
  try {
    const YAML::Node fields = YAML::Load(text.substr(open, close - open));
    if (!fields.IsMap()) return document;  // Two horizontal rules.
    document.name = fields["name"].as<std::string>("");
    document.description = fields["description"].as<std::string>("");
  } catch (const YAML::Exception&) {
    return document;
  }
  document.front_matter = text.substr(0, end_of_line(close));
  document.body.erase(0, document.front_matter.size());
  return document;
}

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

std::string project_of(std::string_view path) {
  constexpr std::string_view kFolder = "projects/";
  const std::size_t end = path.find('/', kFolder.size());
  return path.starts_with(kFolder) && end != std::string_view::npos
             ? std::string(path.substr(kFolder.size(), end - kFolder.size()))
             : "";
}

std::size_t prompt_characters(const Tree& tree) {
  std::size_t root = 0;
  std::size_t largest_project = 0;
  std::map<std::string, std::size_t> projects;
  for (const auto& [path, content] : tree) {
    if (is_stray(path)) continue;
    const std::size_t size = count_characters(decode_text(content));
    if (is_root_file(path)) root += size;
    if (!project_of(path).empty()) largest_project = std::max(largest_project, projects[project_of(path)] += size);
  }
  return root + largest_project;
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

std::optional<std::string> add_bullet(Tree& tree, std::string& path, std::string_view text) {
  const Path file = Path(trim(path)).lexically_normal();
  path = file.string() + (file.has_extension() || !file.has_filename() ? "" : ".md");
  if (file.is_absolute() || is_stray(path) || !path.ends_with(".md")) {
    fail("{} is no memory file: give a path such as human.md", path);
  }
  const std::string bullet = bullet_text(text);
  if (bullet.empty()) fail("the text is empty");

  std::string content = text_in(tree, path);
  const auto is_same = [&](const std::string& line) { return is_same_bullet(line, bullet); };
  if (std::ranges::any_of(lines_of(content), is_same)) return std::nullopt;
  if (!tree.contains(path) && needs_front_matter(path)) {
    const std::string name = path.ends_with("/SKILL.md") ? file.parent_path().filename() : file.stem();
    content = front_matter_for(name, "Notes on " + name);
  }
  if (!content.empty() && !content.ends_with('\n')) content += '\n';

  Tree changed = tree;
  changed[path] = content + "- " + bullet + '\n';
  if (const auto violation = find_violation(tree, changed)) fail("{}", *violation);
  tree = std::move(changed);
  return "- " + bullet;
}

bool remove_bullet(std::string& content, std::string_view outdated, std::string_view successor) {
  if (is_same_bullet(outdated, successor)) return true;
  const Document document = Document::parse(content);
  Strings lines = lines_of(document.body);
  if (std::erase_if(
          lines, [&](const std::string& line) { return !trim(line).empty() && is_same_bullet(line, outdated); }) == 0)
    return false;
  content = document.front_matter + join(lines, "\n") + '\n';
  return true;
}

}  // namespace sleeptime
