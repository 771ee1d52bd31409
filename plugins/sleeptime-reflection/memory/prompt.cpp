#include "memory/prompt.hpp"

#include <algorithm>
#include <cctype>

namespace sleeptime {
namespace {

using File = Snapshot::File;

constexpr std::size_t kMaxListedFiles = 200;

/// The tags that piso and this plugin write all start with one of these.
bool is_reserved_tag(std::string_view name) {
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"memory", "project", "system", "instruction", "skill", "conversation"},
      [&](std::string_view reserved) { return name.starts_with(reserved); });
}

std::string tag_of(const std::string& path) {
  if (!is_root_file(path)) return "project";
  if (path == kIndexFile) return "memory_index";
  std::string tag = Path(path).stem();
  for (char& c : tag) c = static_cast<unsigned char>(c) >= 0x80 || std::isalnum(c) != 0 || c == '-' ? c : '_';
  return is_reserved_tag(to_lower(tag)) ? "file_" + tag : tag;
}

/// Escapes only what could pass for one of our tags, so that `vector<int>` reads as it was written.
class TagGuard {
 public:
  explicit TagGuard(const Snapshot& snapshot) {
    for (const File& file : snapshot.files) tags_.push_back(to_lower(tag_of(file.path)));
  }

  std::string operator()(std::string_view text) const {
    std::string safe;
    for (std::size_t at = 0; at < text.size(); ++at) {
      if (text[at] == '<' && opens_tag(to_lower(trim(text.substr(at + 1, 300))))) {
        safe += "&lt;";
      } else {
        safe += text[at];
      }
    }
    return safe;
  }

 private:
  bool opens_tag(const std::string& rest) const {
    return rest.starts_with('/') || is_reserved_tag(rest) ||
           std::ranges::any_of(tags_, [&](const std::string& tag) { return rest.starts_with(tag); });
  }

  Strings tags_{"human", "persona"};
};

enum class Shown { InFull, Listed, Not };

Shown how_shown(const File& file, const Strings& projects) {
  const std::string project = project_of(file.path);
  if (is_root_file(file.path) || std::ranges::count(projects, project) > 0) return Shown::InFull;
  return project.empty() ? Shown::Listed : Shown::Not;
}

const File* find_file(const Snapshot& snapshot, const std::string& path) {
  const auto found = std::ranges::find(snapshot.files, path, &File::path);
  return found == snapshot.files.end() ? nullptr : &*found;
}

}  // namespace

std::string render_memory(const Snapshot& snapshot, const Strings& projects) {
  const TagGuard guard(snapshot);
  std::string text;
  Strings listed;
  std::size_t room = kMaxPromptCharacters;
  for (const File& file : snapshot.files) {
    const Shown shown = how_shown(file, projects);
    if (shown == Shown::Not) continue;
    if (shown == Shown::Listed || room == 0) {
      listed.push_back(guard(fmt::format("- {}: {}", file.path, file.description)));
      continue;
    }
    const std::string body = shorten(file.body, room);
    room -= count_characters(body);
    const std::string attribute =
        is_root_file(file.path) ? "" : " file=" + guard(replace_all(Json(file.path).text(), ">", "&gt;"));
    text +=
        fmt::format("<{0}{1}>\n{2}{3}</{0}>\n", tag_of(file.path), attribute, guard(body), body.empty() ? "" : "\n");
  }
  if (listed.size() > kMaxListedFiles) {
    listed[kMaxListedFiles] = fmt::format("- and {} more", listed.size() - kMaxListedFiles);
    listed.resize(kMaxListedFiles + 1);
  }
  return listed.empty() ? text : fmt::format("{}<memory_files>\n{}\n</memory_files>\n", text, join(listed, "\n"));
}

std::string render_update(const Snapshot& before, const Snapshot& after, const std::string& project) {
  Strings news;
  for (const File& file : after.files) {
    const File* old = find_file(before, file.path);
    const Shown shown = how_shown(file, {project});
    if (shown == Shown::Not || (old != nullptr && *old == file)) continue;
    const std::string old_body = old != nullptr ? old->body : "";
    const Strings added = new_lines(old_body, file.body);
    const Strings removed = new_lines(file.body, old_body);
    if (shown == Shown::Listed) news.push_back(fmt::format("{} can be read: {}", file.path, file.description));
    if (!removed.empty()) news.push_back(fmt::format("No longer in {}:\n{}", file.path, join(removed, "\n")));
    if (!added.empty()) news.push_back(fmt::format("New in {}:\n{}", file.path, join(added, "\n")));
  }
  for (const File& old : before.files) {
    if (how_shown(old, {project}) != Shown::Not && find_file(after, old.path) == nullptr) {
      news.push_back(old.path + " was removed.");
    }
  }
  if (news.empty()) return {};
  return fmt::format(
      "<memory_update>\nYour memory has changed. This is a notice, not a request, and it needs no "
      "reply.\n\n{}\n</memory_update>",
      TagGuard(after)(shorten(join(news, "\n\n"), kMaxPromptCharacters)));
}

}  // namespace sleeptime
