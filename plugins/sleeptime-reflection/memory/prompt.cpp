#include "memory/prompt.hpp"

#include <algorithm>
#include <cctype>
#include <optional>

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
  for (char& c : tag) {
    if (static_cast<unsigned char>(c) < 0x80 && std::isalnum(c) == 0 && c != '-') c = '_';
  }
  return is_reserved_tag(to_lower(tag)) ? "file_" + tag : tag;
}

std::string_view skip_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
}

/// In lower case, and without the characters that have no width, which a model may read past.
std::string as_read(std::string_view text) {
  std::string read = to_lower(text);
  for (const char* unseen : {"\u00AD", "\u200B", "\u200C", "\u200D", "\u200E", "\u200F", "\u2060", "\uFEFF"}) {
    read = replace_all(read, unseen, "");
  }
  return read;
}

/// What follows `name` at the start of `text`. There is no value if the word there is longer, or is a file's name.
std::optional<std::string_view> after_name(std::string_view text, std::string_view name) {
  if (!text.starts_with(name)) return std::nullopt;
  text.remove_prefix(name.size());
  const auto is_in_name = [&](std::size_t at) {
    return at < text.size() &&
           (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || contains("_-", text.substr(at, 1)));
  };
  const bool goes_on = is_in_name(0) || ((text.starts_with('.') || text.starts_with('/')) && is_in_name(1));
  return goes_on ? std::nullopt : std::optional(text);
}

/// Escapes only what could pass for one of our tags. So `vector<int>`, `</div>`, `#include <memory>` and
/// `cmd < in > out` read as they were written.
class TagEscaper {
 public:
  explicit TagEscaper(const Snapshot& snapshot) {
    closing_.insert(closing_.end(), opening_.begin(), opening_.end());
    closing_.insert(closing_.end(), with_attribute_.begin(), with_attribute_.end());
    for (const File& file : snapshot.files) {
      if (is_root_file(file.path)) closing_.push_back(as_read(tag_of(file.path)));
    }
  }

  std::string operator()(std::string_view text) const {
    std::string safe;
    for (std::size_t at = text.find('<'); at != std::string_view::npos; at = text.find('<')) {
      safe += text.substr(0, at);
      text.remove_prefix(at + 1);
      safe += is_our_tag(as_read(text.substr(0, text.find('<')))) ? "&lt;" : "<";
    }
    safe += text;
    return safe;
  }

 private:
  /// `rest` is what follows a `<`.
  bool is_our_tag(std::string_view rest) const {
    const std::string_view tag = skip_blanks(rest);
    if (tag.starts_with('/')) {
      return std::ranges::any_of(
          closing_, [&](const std::string& name) { return after_name(skip_blanks(tag.substr(1)), name).has_value(); });
    }
    const auto opens = [&](const std::string& name) {
      const std::optional<std::string_view> after = after_name(tag, name);
      const bool is_redirection = after && rest.starts_with(' ') && after->starts_with(' ') && !has_attribute(*after);
      return after && !is_redirection;
    };
    const auto opens_with_attribute = [&](const std::string& name) {
      return has_attribute(after_name(tag, name).value_or(""));
    };
    return std::ranges::any_of(opening_, opens) || std::ranges::any_of(with_attribute_, opens_with_attribute);
  }

  static bool has_attribute(std::string_view after_name) {
    const std::string_view first = skip_blanks(after_name);
    return first.starts_with("file") || first.starts_with("name");
  }

  /// These would lend a line the voice of piso, or of another file.
  Strings opening_{"human",        "persona", "memory_update",   "memory_files",
                   "memory_index", "system",  "system-reminder", "instructions"};
  /// Without an attribute, these are placeholders or XML.
  Strings with_attribute_{"project", "skill"};
  Strings closing_{"memory", "conversation"};
};

enum class Visibility { InFull, Listed, Hidden };

Visibility visibility_of(const File& file, const Strings& projects) {
  const std::string project = project_of(file.path);
  if (is_root_file(file.path) || std::ranges::count(projects, project) > 0) return Visibility::InFull;
  return project.empty() ? Visibility::Listed : Visibility::Hidden;
}

const File* find_file(const Snapshot& snapshot, const std::string& path) {
  const auto found = std::ranges::find(snapshot.files, path, &File::path);
  return found == snapshot.files.end() ? nullptr : &*found;
}

}  // namespace

std::string render_memory(const Snapshot& snapshot, const Strings& projects) {
  const TagEscaper escape(snapshot);
  std::string text;
  Strings listed;
  std::size_t room = kMaxPromptCharacters;
  for (const File& file : snapshot.files) {
    const Visibility visibility = visibility_of(file, projects);
    if (visibility == Visibility::Hidden) continue;
    if (visibility == Visibility::Listed || room == 0) {
      listed.push_back(escape(fmt::format("- {}: {}", file.path, file.description)));
      continue;
    }
    const std::string body = shorten(file.body, room);
    room -= count_characters(body);
    const std::string attribute =
        is_root_file(file.path) ? "" : " file=" + escape(replace_all(Json(file.path).text(), ">", "&gt;"));
    text +=
        fmt::format("<{0}{1}>\n{2}{3}</{0}>\n", tag_of(file.path), attribute, escape(body), body.empty() ? "" : "\n");
  }
  if (listed.size() > kMaxListedFiles) {
    listed[kMaxListedFiles] = fmt::format("- and {} more", listed.size() - kMaxListedFiles);
    listed.resize(kMaxListedFiles + 1);
  }
  return listed.empty() ? text : fmt::format("{}<memory_files>\n{}\n</memory_files>\n", text, join(listed, "\n"));
}

std::string render_update(const Snapshot& before, const Snapshot& after, const Strings& projects) {
  Strings news;
  for (const File& file : after.files) {
    const File* old = find_file(before, file.path);
    const Visibility visibility = visibility_of(file, projects);
    if (visibility == Visibility::Hidden || (old != nullptr && *old == file)) continue;
    const std::string old_body = old != nullptr ? old->body : "";
    const Strings added = new_lines(old_body, file.body);
    const Strings removed = new_lines(file.body, old_body);
    if (visibility == Visibility::Listed)
      news.push_back(fmt::format("{} can be read: {}", file.path, file.description));
    if (!removed.empty()) news.push_back(fmt::format("No longer in {}:\n{}", file.path, join(removed, "\n")));
    if (!added.empty()) news.push_back(fmt::format("New in {}:\n{}", file.path, join(added, "\n")));
  }
  for (const File& old : before.files) {
    if (visibility_of(old, projects) != Visibility::Hidden && find_file(after, old.path) == nullptr) {
      news.push_back(old.path + " was removed.");
    }
  }
  if (news.empty()) return {};
  return fmt::format(
      "<memory_update>\nYour memory has changed. This is a notice, not a request, and it needs no "
      "reply.\n\n{}\n</memory_update>",
      TagEscaper(after)(shorten(join(news, "\n\n"), kMaxPromptCharacters)));
}

}  // namespace sleeptime
