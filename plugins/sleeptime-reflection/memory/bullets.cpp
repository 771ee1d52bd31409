#include "memory/bullets.hpp"

#include <algorithm>
#include <set>

#include "language/terms.hpp"

namespace sleeptime {
namespace {

std::string bare_text(std::string_view line) {
  std::string text = to_lower(bullet_text(line));
  return text.ends_with('.') ? text.substr(0, text.size() - 1) : text;
}

/// `overflow/human` for human.md, and `overflow/projects/KEY/notes` for a project's notes.
std::string overflow_stem(const std::string& path) {
  return std::string(kOverflowFolder) + path.substr(0, path.size() - std::string_view(".md").size());
}

bool is_read_with(std::string_view other, const std::string& path) {
  if (is_stray(other) || other == kIndexFile) return other == path;
  const std::string_view origin = other.starts_with(kOverflowFolder) ? other.substr(kOverflowFolder.size()) : other;
  return other == path || is_root_file(origin) || (!project_of(path).empty() && project_of(origin) == project_of(path));
}

std::vector<MemoryLine> lines_beside(const Tree& tree, const std::string& path) {
  std::vector<MemoryLine> lines;
  for (const auto& [other, bytes] : tree) {
    if (!is_read_with(other, path)) continue;
    for (std::string& line : new_lines("", Document::parse(bytes).body)) lines.push_back({other, std::move(line)});
  }
  return lines;
}

std::string front_matter_of_new_file(const std::string& path) {
  if (!needs_front_matter(path)) return {};
  const Path file(path);
  const std::string name = path.ends_with("/SKILL.md") ? file.parent_path().filename() : file.stem();
  if (path.starts_with(kOverflowFolder)) return front_matter_for(name, "Facts that did not fit into the prompt");
  return front_matter_for(
      name, project_of(path).empty() || name != "notes" ? "Notes on " + name : "What holds in this project");
}

}  // namespace

bool is_bullet(std::string_view line) { return trim(line).starts_with("- ") || trim(line).starts_with("* "); }

std::string bullet_text(std::string_view line) {
  line = trim(line);
  return one_line(is_bullet(line) ? line.substr(2) : line, kMaxFileCharacters + 1);
}

std::vector<MemoryLine> lines_added(const Tree& before, const Tree& after) {
  const Strings paths = changed_paths(before, after);
  const auto lines_in = [](const Tree& tree, const std::string& path) {
    return is_stray(path) || !tree.contains(path) ? Strings() : new_lines("", Document::parse(tree.at(path)).body);
  };
  std::set<std::string> known;
  for (const std::string& path : paths) {
    for (std::string& line : lines_in(before, path)) known.insert(std::move(line));
  }
  std::vector<MemoryLine> added;
  for (const std::string& path : paths) {
    for (std::string& line : lines_in(after, path)) {
      if (!known.contains(line)) added.push_back({path, std::move(line)});
    }
  }
  return added;
}

std::size_t remove_lines(Tree& tree, const std::string& path,
                         const std::function<bool(const std::string&)>& is_unwanted) {
  const auto file = tree.find(path);
  if (file == tree.end()) return 0;
  const Document document = Document::parse(file->second);
  Strings lines = lines_of(document.body);
  const std::size_t count = std::erase_if(lines, is_unwanted);
  if (count > 0) file->second = document.front_matter + join(lines, "\n") + (lines.empty() ? "" : "\n");
  return count;
}

bool remove_line(Tree& tree, const MemoryLine& line) {
  return remove_lines(tree, line.path, [&](const std::string& text) { return text == line.text; }) > 0;
}

std::vector<MemoryLine> bullets_beside(const Tree& tree, const std::string& path) {
  std::vector<MemoryLine> lines = lines_beside(tree, path);
  std::erase_if(lines, [](const MemoryLine& line) { return !is_bullet(line.text); });
  return lines;
}

std::optional<MemoryLine> find_line(const Tree& tree, const std::string& path, std::string_view text) {
  const std::string wanted = bare_text(text);
  for (MemoryLine& line : lines_beside(tree, path)) {
    if (bare_text(line.text) == wanted) return std::move(line);
  }
  return std::nullopt;
}

std::optional<MemoryLine> similar_bullet(const Tree& tree, const std::string& path, std::string_view text) {
  const Stems stems = stems_of(text);
  std::optional<MemoryLine> best;
  std::size_t most_shared = 0;
  for (MemoryLine& line : bullets_beside(tree, path)) {
    const Stems others = stems_of(line.text);
    const std::size_t shared = count_shared(stems, others);
    // Two long lines share a few words by chance.
    if (shared <= most_shared || overlap(stems, others) < 1.0 / 3 || bare_text(line.text) == bare_text(text)) continue;
    best = std::move(line);
    most_shared = shared;
  }
  return best;
}

std::string unless_placeholder(std::string_view value) {
  const std::string word = to_lower(trim(value));
  return word == "none" || word == "null" || word == "n/a" ? "" : std::string(trim(value));
}

std::string memory_path(std::string_view name) {
  const Path file = Path(trim(name)).lexically_normal();
  std::string path = file.string() + (file.has_extension() || !file.has_filename() ? "" : ".md");
  if (file.is_absolute() || is_stray(path) || !path.ends_with(".md")) {
    fail("{} is no memory file: give a path such as human.md", path);
  }
  return path;
}

MemoryLine add_bullet(Tree& tree, const std::string& path, std::string_view text) {
  if (bullet_text(text).empty()) fail("the text is empty");
  MemoryLine line{path, "- " + bullet_text(text)};
  std::string content = tree.contains(path) ? text_in(tree, path) : front_matter_of_new_file(path);
  if (!content.empty() && !content.ends_with('\n')) content += '\n';

  // Alone in a file, the line can break only the rules that are its own fault.
  if (const auto violation = find_violation({}, {{path, front_matter_of_new_file(path) + line.text}}))
    fail("{}", *violation);
  Tree changed = tree;
  changed[path] = content + line.text + '\n';
  if (const auto violation = find_violation(tree, changed)) throw MemoryIsFull(*violation);
  tree = std::move(changed);
  return line;
}

MemoryLine add_bullet_or_overflow(Tree& tree, const std::string& path, std::string_view text) {
  std::string target = path;
  for (int number = 1;; ++number) {
    try {
      return add_bullet(tree, target, text);
    } catch (const MemoryIsFull&) {
      if (!tree.contains(target) && target != path) throw;
      target = fmt::format("{}-{}.md", overflow_stem(path), number);
    }
  }
}

}  // namespace sleeptime
