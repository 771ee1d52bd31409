#include "memory/bullets.hpp"

#include <algorithm>

namespace sleeptime {
namespace {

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

bool is_read_with(const std::string& other, const std::string& path) {
  return other == path || (is_root_file(other) && !is_stray(other) && other != kIndexFile);
}

}  // namespace

std::optional<std::string> add_bullet(Tree& tree, std::string& path, std::string_view text) {
  const Path file = Path(trim(path)).lexically_normal();
  path = file.string() + (file.has_extension() || !file.has_filename() ? "" : ".md");
  if (file.is_absolute() || is_stray(path) || !path.ends_with(".md")) {
    fail("{} is no memory file: give a path such as human.md", path);
  }
  const std::string bullet = bullet_text(text);
  if (bullet.empty()) fail("the text is empty");

  const auto is_same = [&](const std::string& line) { return is_same_bullet(line, bullet); };
  for (const auto& [other, bytes] : tree) {
    if (!is_read_with(other, path) || std::ranges::none_of(lines_of(decode_text(bytes)), is_same)) continue;
    path = other;
    return std::nullopt;
  }

  std::string content = text_in(tree, path);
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

bool remove_bullet(Tree& tree, const std::string& path, std::string_view outdated, std::string_view successor) {
  if (is_same_bullet(outdated, successor)) return true;
  bool has_removed = false;
  for (auto& [other, content] : tree) {
    if (!is_read_with(other, path)) continue;
    const Document document = Document::parse(content);
    Strings lines = lines_of(document.body);
    const auto is_outdated = [&](const std::string& line) {
      return !trim(line).empty() && is_same_bullet(line, outdated);
    };
    if (std::erase_if(lines, is_outdated) == 0) continue;
    content = document.front_matter + join(lines, "\n") + (lines.empty() ? "" : "\n");
    has_removed = true;
  }
  return has_removed;
}

std::optional<Bullet> similar_bullet(const Tree& tree, const std::string& path, std::string_view text) {
  constexpr std::size_t kLeastSharedTerms = 3;
  const std::size_t own_terms = shared_terms(text, text);
  std::optional<Bullet> best;
  std::size_t most_shared = kLeastSharedTerms - 1;
  for (const auto& [other, content] : tree) {
    if (!is_read_with(other, path)) continue;
    for (const std::string& line : lines_of(Document::parse(content).body)) {
      const std::size_t shared = line.starts_with("- ") && !is_same_bullet(line, text) ? shared_terms(line, text) : 0;
      // Two long lines share a few words by chance.
      if (shared <= most_shared || 3 * shared < std::min(own_terms, shared_terms(line, line))) continue;
      best = {other, bullet_text(line)};
      most_shared = shared;
    }
  }
  return best;
}

}  // namespace sleeptime
