#include "tools/git_files.hpp"

#include <algorithm>
#include <climits>
#include <cstdint>

#include "base/error.hpp"
#include "base/text.hpp"

namespace piso {
namespace {

constexpr std::size_t kMaxGitFileBytes = 256 << 20;

std::string git_file(const Path& file) try { return read_file(file, kMaxGitFileBytes); } catch (const Error&) {
  return {};
}

/// In a linked worktree or a submodule, `.git` is a file that names it.
Path own_git_folder(const Path& top) {
  const std::string link = git_file(top / ".git");
  return link.starts_with("gitdir:") ? top / trim(std::string_view(link).substr(7)) : top / ".git";
}

/// The one that all worktrees share.
Path common_git_folder(const Path& top) {
  const Path own = own_git_folder(top);
  return own / trim(git_file(own / "commondir"));
}

/// The last value of a key, which is given in lower case, in any section of a config file. It is empty if there is
/// none.
std::string git_setting(const Path& file, std::string_view key) {
  std::string value;
  const std::string config = git_file(file);
  for (const std::string_view line : split(config, '\n')) {
    const std::size_t equals = line.find('=');
    if (equals == std::string_view::npos || to_lower(trim(line.substr(0, equals))) != key) continue;
    const std::string_view rest = trim(line.substr(equals + 1));
    value =
        rest.starts_with('"') ? rest.substr(1, rest.find('"', 1) - 1) : trim(rest.substr(0, rest.find_first_of("#;")));
  }
  return value;
}

/// Takes the parts of an index from its front; see gitformat-index(5). Past the end, each is empty or 0.
class IndexReader {
 public:
  explicit IndexReader(std::string_view bytes) : rest_(bytes) {}

  std::size_t bytes_left() const { return rest_.size(); }

  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::uint32_t take_number(std::size_t byte_count) {
    std::uint32_t number = 0;
    for (const unsigned char byte : take(byte_count)) number = number << 8 | byte;
    return number;
  }

  std::size_t take_varying_number() {
    std::uint32_t byte = take_number(1);
    std::size_t number = byte & 0x7F;
    while ((byte & 0x80) != 0) {
      byte = take_number(1);
      number = (number + 1) << 7 | (byte & 0x7F);
    }
    return number;
  }

  std::string_view take_name() {
    const std::string_view name = take(rest_.find('\0'));
    take(1);
    return name;
  }

 private:
  std::string_view rest_;
};

}  // namespace

std::vector<Path> git_exclude_files(const Path& top) {
  const Path git_folder = common_git_folder(top);
  const std::string config_home = environment_variable("XDG_CONFIG_HOME");
  const Path user_folder = (config_home.empty() ? home_directory() / ".config" : Path(config_home)) / "git";
  Path excludes = user_folder / "ignore";
  for (const Path& config : {user_folder / "config", home_directory() / ".gitconfig", git_folder / "config"}) {
    if (const std::string named = git_setting(config, "excludesfile"); !named.empty()) {
      excludes = resolve_path(named, top);
    }
  }
  return {excludes, git_folder / "info/exclude"};
}

std::vector<std::string> git_tracked_paths(const Path& top) {
  constexpr std::size_t kStatBytes = 40;
  constexpr std::uint32_t kHasMoreFlags = 0x4000;
  const std::size_t id_bytes = git_setting(common_git_folder(top) / "config", "objectformat") == "sha256" ? 32 : 20;
  const std::string bytes = git_file(own_git_folder(top) / "index");
  IndexReader index(bytes);
  if (index.take(4) != "DIRC") return {};
  const bool shares_prefixes = index.take_number(4) == 4;

  std::vector<std::string> paths;
  std::string path;
  for (std::uint32_t left = index.take_number(4); left > 0 && index.bytes_left() > 0; --left) {
    const std::size_t bytes_before = index.bytes_left();
    index.take(kStatBytes + id_bytes);
    if ((index.take_number(2) & kHasMoreFlags) != 0) index.take(2);
    const std::size_t dropped = shares_prefixes ? index.take_varying_number() : path.size();
    path.resize(path.size() - std::min(dropped, path.size()));
    path += index.take_name();
    if (path.size() > PATH_MAX) return {};
    if (!shares_prefixes) index.take((8 - (bytes_before - index.bytes_left()) % 8) % 8);
    paths.push_back(path);
  }
  if (!std::ranges::is_sorted(paths)) std::ranges::sort(paths);
  return paths;
}

}  // namespace piso
