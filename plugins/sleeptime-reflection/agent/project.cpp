// Reads git's files itself, since this runs at every start and libgit2 is slow to load.
#include "agent/project.hpp"

#include <cctype>

#include "support/text.hpp"

namespace sleeptime {
namespace {

/// For a linked worktree, the folder of the main repository.
Path common_git_folder(const Path& root) {
  const std::optional<std::string> link = read_file(root / ".git");
  if (!link || !link->starts_with("gitdir:")) return root / ".git";
  const Path own = root / trim(std::string_view(*link).substr(7));
  const std::optional<std::string> common = read_file(own / "commondir");
  return common ? fs::weakly_canonical(own / trim(*common)) : own;
}

std::string origin_url(const Path& git_folder) {
  bool is_in_origin = false;
  for (const std::string& raw : lines_of(read_file(git_folder / "config").value_or(""))) {
    const std::string_view line = trim(raw);
    const std::size_t equals = line.find('=');
    if (line.starts_with('[')) is_in_origin = line == "[remote \"origin\"]";
    if (is_in_origin && equals != std::string_view::npos && trim(line.substr(0, equals)) == "url") {
      return std::string(trim(line.substr(equals + 1)));
    }
  }
  return {};
}

/// `host/path`, the same for ssh and https, and without credentials.
std::string place_of(std::string url) {
  if (const std::size_t scheme = url.find("://"); scheme != std::string::npos) url.erase(0, scheme + 3);
  url.erase(0, url.substr(0, url.find('/')).rfind('@') + 1);
  while (url.ends_with('/')) url.pop_back();
  if (url.ends_with(".git")) url.resize(url.size() - 4);
  return to_lower(replace_all(url, ":", "/"));
}

/// Readable, and apart from every other place with the same name.
std::string key_of_place(const Path& place) {
  std::string name = shorten(place.filename().native(), 40);
  for (char& c : name) c = static_cast<unsigned char>(c) >= 0x80 || std::isalnum(c) != 0 ? c : '-';
  return fmt::format("{}-{}", is_text(name) ? name : "project", digest_of(place.native()).substr(8));
}

}  // namespace

std::string project_key(const Path& cwd) {
  std::error_code unreadable;
  for (Path root = cwd; root.has_relative_path(); root = root.parent_path()) {
    if (!fs::exists(root / ".git", unreadable)) continue;
    const Path git_folder = common_git_folder(root);
    const std::string url = origin_url(git_folder);
    return key_of_place(!url.empty()                      ? Path(place_of(url))
                        : git_folder.filename() == ".git" ? git_folder.parent_path()
                                                          : root);
  }
  return key_of_place(cwd);
}

}  // namespace sleeptime
