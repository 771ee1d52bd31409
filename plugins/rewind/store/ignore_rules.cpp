#include "store/ignore_rules.hpp"

#include <cstdlib>

namespace rewinding {
namespace {

Repository open_repository(const Path& folder) {
  git_repository* opened = nullptr;
  git_repository_open_ext(&opened, folder.c_str(), GIT_REPOSITORY_OPEN_NO_SEARCH, nullptr);
  return Repository(opened);
}

Path users_ignore_file(git_repository* repository) {
  git_config* opened = nullptr;
  git_repository_config(&opened, repository);
  const std::unique_ptr<git_config, Releases<git_config_free>> config(opened);
  if (git_buf named{}; config && git_config_get_path(&named, opened, "core.excludesfile") == 0) {
    Path file = named.ptr;
    git_buf_dispose(&named);
    return file;
  }
  if (const char* folder = std::getenv("XDG_CONFIG_HOME")) return Path(folder) / "git/ignore";
  const char* home = std::getenv("HOME");
  return Path(home != nullptr ? home : "") / ".config/git/ignore";
}

}  // namespace

Stamp stamp_of(const struct stat& status) {
  const std::array<std::int64_t, 7> facts{static_cast<std::int64_t>(status.st_ino),
                                          status.st_mode,
                                          status.st_size,
                                          status.st_mtim.tv_sec,
                                          status.st_mtim.tv_nsec,
                                          status.st_ctim.tv_sec,
                                          status.st_ctim.tv_nsec};
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(facts.data()), sizeof facts});
}

Stamp add_file_content(Stamp stamp, const Path& file) {
  return std::hash<std::string>()(std::to_string(stamp) + '\n' + read_file(file).value_or(""));
}

IgnoreRules::IgnoreRules(const Path& folder, const Objects& objects) : top_(folder) {
  std::error_code ignored;
  while (!fs::exists(top_ / ".git", ignored) && top_.has_relative_path()) top_ = top_.parent_path();
  repository_ = open_repository(top_);
  // A project that an outer repository ignores as a whole, as one in the home folder may, stands on its own.
  if (!repository_ || git_repository_is_bare(repository_.get()) != 0 || (top_ != folder && matches(folder, true))) {
    top_ = folder;
    repository_ = open_repository(objects.folder());
    if (!repository_ || git_repository_set_workdir(repository_.get(), top_.c_str(), 0) != 0) {
      fail("read the ignore rules of", folder);
    }
  }

  rules_stamp_ = add_file_content(0, users_ignore_file(repository_.get()));
  rules_stamp_ = add_file_content(rules_stamp_, Path(git_repository_commondir(repository_.get())) / "info/exclude");
  for (Path above = folder; above != top_;) {
    above = above.parent_path();
    rules_stamp_ = add_file_content(rules_stamp_, above / ".gitignore");
  }
  const Path index = Path(git_repository_path(repository_.get())) / "index";
  if (struct stat status{}; stat(index.c_str(), &status) == 0) index_stamp_ = stamp_of(status);
}

std::string IgnoreRules::name_in_repository(const Path& path, bool is_folder) const {
  return path.lexically_relative(top_).native() + (is_folder ? "/" : "");
}

bool IgnoreRules::matches(const Path& path, bool is_folder) const {
  int ignored = 0;
  git_ignore_path_is_ignored(&ignored, repository_.get(), name_in_repository(path, is_folder).c_str());
  return ignored != 0;
}

bool IgnoreRules::is_tracked(const Path& path, bool is_folder) {
  if (git_index* opened = nullptr; !index_ && git_repository_index(&opened, repository_.get()) == 0)
    index_.reset(opened);
  if (!index_) return false;
  const std::string name = name_in_repository(path, is_folder);
  return (is_folder ? git_index_find_prefix : git_index_find)(nullptr, index_.get(), name.c_str()) == 0;
}

}  // namespace rewinding
