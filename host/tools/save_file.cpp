#include "tools/save_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/ids.hpp"
#include "tools/input_file.hpp"

namespace piso {
namespace {

bool is_writable(const Path& path) { return access(path.c_str(), W_OK) == 0; }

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
  const bool keeps_owner = geteuid() == 0 || geteuid() == status.st_uid;
  if (status.st_nlink == 1 && keeps_owner && is_writable(target.parent_path())) {
    write_file_atomically(target, content);
  } else {
    save_in_place(target, content);
  }
}

}  // namespace piso
