#include "base/files.hpp"

#include <array>
#include <cstdlib>

#include <fcntl.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/ids.hpp"
#include "base/utility.hpp"

namespace piso {
namespace {

/// Where a write to `path` lands, also when the last link dangles.
Path follow_links(Path path) {
  constexpr int kMaxLinks = 40;
  std::error_code error;
  for (int hops = 0; fs::is_symlink(path, error); ++hops) {
    if (hops == kMaxLinks) throw Error("cannot write {}: too many levels of symbolic links", path.native());
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

}  // namespace

Fd open_file(const Path& path, int flags, mode_t mode) {
  Fd file(open(path.c_str(), flags | O_CLOEXEC, mode));
  if (!file) throw_errno("cannot open {}", path.native());
  return file;
}

std::string read_file(const Path& path, std::size_t max_bytes) {
  const Fd file = open_file(path, O_RDONLY | O_NONBLOCK);
  struct stat status{};
  if (fstat(file.get(), &status) != 0) throw_errno("cannot read {}", path.native());
  if (!S_ISREG(status.st_mode)) throw Error("cannot read {}: it is not a regular file", path.native());
  const auto check_size = [&](std::size_t size) {
    if (size > max_bytes) throw Error("cannot read {}: it is larger than {} bytes", path.native(), max_bytes);
  };
  check_size(static_cast<std::size_t>(status.st_size));

  std::string content;
  content.reserve(static_cast<std::size_t>(status.st_size));
  std::array<char, 1 << 16> buffer;
  for (std::string_view chunk; !(chunk = read_some(file.get(), buffer)).empty();) {
    content += chunk;
    check_size(content.size());  // It may be growing, and files in /proc state no size.
  }
  return content;
}

std::optional<std::string> read_file_if_exists(const Path& path, std::size_t max_bytes) {
  if (access(path.c_str(), F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR)) return std::nullopt;
  return read_file(path, max_bytes);
}

void write_file_atomically(const Path& path, std::string_view content, mode_t mode) {
  const Path target = follow_links(path);
  make_directories(target.parent_path());
  struct stat old{};
  const bool exists = stat(target.c_str(), &old) == 0;

  const Path draft = target.parent_path() / (".piso-" + random_hex(12) + ".tmp");
  const Fd file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0600 : mode));
  if (!file) throw_errno("cannot write {}", path.native());
  const ScopeExit remove_draft([&] { unlink(draft.c_str()); });
  if (exists) {
    std::ignore = fchown(file.get(), old.st_uid, old.st_gid);  // Only root may give a file away.
    fchmod(file.get(), old.st_mode & 07777);
  }
  if (!write_all(file.get(), content) || fsync(file.get()) != 0 || rename(draft.c_str(), target.c_str()) != 0) {
    throw_errno("cannot write {}", path.native());
  }
}

void make_directories(const Path& path, mode_t mode) {
  std::error_code ignored;
  if (path.empty() || fs::is_directory(path, ignored)) return;
  make_directories(path.parent_path(), mode);
  if (mkdir(path.c_str(), mode) != 0 && (errno != EEXIST || !fs::is_directory(path, ignored))) {
    throw_errno("cannot create the folder {}", path.native());
  }
}

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

Path home_directory() {
  if (const std::string home = environment_variable("HOME"); !home.empty()) return home;
  std::array<char, 4096> strings;
  passwd entry{};
  passwd* found = nullptr;
  getpwuid_r(getuid(), &entry, strings.data(), strings.size(), &found);
  if (found == nullptr) throw Error("cannot find the home folder: HOME is not set");
  return found->pw_dir;
}

Path resolve_path(std::string_view typed, const Path& base) {
  const bool from_home = typed == "~" || typed.starts_with("~/");
  const Path path = from_home ? Path(home_directory().native() + std::string(typed.substr(1))) : base / typed;
  const Path normal = path.lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

}  // namespace piso
