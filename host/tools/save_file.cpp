#include "tools/save_file.hpp"

#include <map>

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/ids.hpp"
#include "base/text.hpp"
#include "base/utility.hpp"
#include "tools/input_file.hpp"

namespace piso {
namespace {

bool is_writable(const Path& path) { return access(path.c_str(), W_OK) == 0; }

using Attributes = std::map<std::string, std::string>;

/// Access lists are among them. There is no value if one cannot be read.
std::optional<Attributes> extended_attributes(const Path& path) {
  if (listxattr(path.c_str(), nullptr, 0) <= 0) return Attributes();
  std::string names(XATTR_LIST_MAX, '\0');
  const ssize_t names_size = listxattr(path.c_str(), names.data(), names.size());
  if (names_size < 0) return std::nullopt;
  names.resize(static_cast<std::size_t>(names_size));
  Attributes attributes;
  std::string value(XATTR_SIZE_MAX, '\0');
  for (const std::string_view name : split(names, '\0')) {
    if (name.empty() || name == "security.ima" || name == "security.evm") continue;  // These two vouch for the content.
    const ssize_t size = getxattr(path.c_str(), name.data(), value.data(), value.size());
    if (size < 0) return std::nullopt;
    attributes.emplace(name, value.substr(0, static_cast<std::size_t>(size)));
  }
  return attributes;
}

/// Returns whether `draft` now has the owner, extended attributes and mode of `original`.
bool copy_metadata(const Path& original, const struct stat& status, const Path& draft, const Fd& file) {
  if (fchown(file.get(), status.st_uid, status.st_gid) != 0) return false;
  const std::optional<Attributes> wanted = extended_attributes(original);
  const std::optional<Attributes> inherited = extended_attributes(draft);  // From its folder.
  if (!wanted || !inherited) return false;
  for (const auto& [name, value] : *inherited) {
    if (!wanted->contains(name) && fremovexattr(file.get(), name.c_str()) != 0) return false;
  }
  for (const auto& [name, value] : *wanted) {
    const bool is_there = inherited->contains(name) && inherited->at(name) == value;
    if (!is_there && fsetxattr(file.get(), name.c_str(), value.data(), value.size(), 0) != 0) return false;
  }
  return fchmod(file.get(), status.st_mode & 07777) == 0;
}

/// Atomically. Returns false, and changes nothing, if a new file cannot be all that the old one is, or cannot take its
/// place, as where that is a mount point.
bool replace_file(const Path& path, const struct stat& status, std::string_view content) {
  if (status.st_nlink > 1) return false;
  const Path draft = path.parent_path() / (".piso-" + random_hex(12) + ".tmp");
  const Fd file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!file) return false;
  const ScopeExit remove_draft([&] { unlink(draft.c_str()); });
  if (!write_all(file.get(), content)) throw_errno("cannot write {}", path.native());
  if (!copy_metadata(path, status, draft, file)) return false;
  if (fsync(file.get()) != 0) throw_errno("cannot write {}", path.native());
  return rename(draft.c_str(), path.c_str()) == 0;
}

bool overwrite(const Fd& file, std::string_view content) {
  return lseek(file.get(), 0, SEEK_SET) == 0 && write_all(file.get(), content) &&
         ftruncate(file.get(), static_cast<off_t>(content.size())) == 0 && fsync(file.get()) == 0;
}

/// The backup outlives only a crash, or a write that can be neither finished nor undone.
void save_in_place(const Path& path, std::string_view content) {
  const std::string old_content = read_file(path, kMaxTextBytes);
  const Fd file = open_file(path, O_WRONLY);
  const Path folder = is_writable(path.parent_path()) ? path.parent_path() : fs::temp_directory_path();
  const Path backup = folder / fmt::format("{:.200}.piso-backup-{}", path.filename().native(), random_hex(6));
  write_file_atomically(backup, old_content, 0600);

  const bool saved = overwrite(file, content);
  const int cause = errno;
  if (!saved && !overwrite(file, old_content)) {
    throw_errno("cannot write {}, whose old content is now in {}", path.native(), backup.native());
  }
  unlink(backup.c_str());
  errno = cause;
  if (!saved) throw_errno("cannot write {}", path.native());
}

}  // namespace

std::unique_lock<std::mutex> lock_file_changes() {
  static std::mutex mutex;  // One for the process, as the file system is.
  return std::unique_lock(mutex);
}

void save_file(const Path& path, std::string_view content) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return write_file_atomically(path, content);
  if (!S_ISREG(status.st_mode)) throw Error("cannot write {}: it is not a regular file", path.native());
  if (!is_writable(path)) throw_errno("cannot write {}", path.native());

  const Path target = fs::canonical(path);
  if (replace_file(target, status, content)) return;
  save_in_place(target, content);
  if ((status.st_mode & (S_ISUID | S_ISGID)) != 0) {
    chmod(target.c_str(), status.st_mode & 07777);  // A write clears them.
  }
}

}  // namespace piso
