#include "support/files.hpp"

#include <cerrno>
#include <cstdio>
#include <memory>
#include <thread>
#include <tuple>

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace sleeptime {
namespace {

struct CloseStream {
  void operator()(std::FILE* stream) const { std::fclose(stream); }
};
using Stream = std::unique_ptr<std::FILE, CloseStream>;

[[noreturn]] void fail_on(const char* action, const Path& path) {
  const int cause = errno;
  fail("cannot {} {}: {}{}", action, path.string(), std::generic_category().message(cause),
       cause == EACCES || cause == EPERM ? ownership_note(path) : "");
}

/// Where that fails, as on a file system without owners, the owner's next use of the file names the cause.
void take_owner_of(const Path& folder, const Path& path) {
  struct stat wanted{};
  struct stat own{};
  if (geteuid() != 0 || stat(folder.c_str(), &wanted) != 0 || wanted.st_uid == 0) return;
  if (lstat(path.c_str(), &own) != 0 || own.st_uid != 0) return;
  // A file with a second name may be one of root's own, from elsewhere.
  if (S_ISDIR(own.st_mode) || own.st_nlink == 1) std::ignore = lchown(path.c_str(), wanted.st_uid, wanted.st_gid);
}

int open_private(const Path& path, int flags, mode_t mode = 0600) {
  make_folder(path.parent_path());
  const int fd = open(path.c_str(), flags | O_CREAT | O_CLOEXEC | O_NOFOLLOW, mode);
  if (fd < 0) fail_on("write", path);
  take_owner_of(path.parent_path(), path);
  return fd;
}

}  // namespace

std::optional<std::string> read_file(const Path& path) {
  constexpr off_t kMaxBytes = 64 << 20;
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 && errno == EACCES) fail_on("read", path);
  if (!S_ISREG(status.st_mode)) return std::nullopt;
  const Stream stream(std::fopen(path.c_str(), "re"));
  if (!stream || fstat(fileno(stream.get()), &status) != 0) fail_on("read", path);
  if (status.st_size > kMaxBytes) fail("{} is larger than {} MiB", path.string(), kMaxBytes >> 20);
  std::string content(static_cast<std::size_t>(status.st_size), '\0');
  content.resize(std::fread(content.data(), 1, content.size(), stream.get()));
  if (std::ferror(stream.get()) != 0) fail_on("read", path);
  return content;
}

std::optional<std::string> read_if_allowed(const Path& path) {
  return faccessat(AT_FDCWD, path.c_str(), R_OK, AT_EACCESS) == 0 ? read_file(path) : std::nullopt;
}

Json read_record(const Path& path) { return parse_record(read_file(path).value_or("null")); }

Json parse_record(std::string_view text) {
  try {
    return Json::parse(text);
  } catch (const piso::sdk::Error&) {
    return {};
  }
}

bool can_write(const Path& path) { return faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) == 0; }

bool has_run_bit(const Path& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && (status.st_mode & S_IXUSR) != 0;
}

std::string ownership_note(const Path& path) {
  Path nearest = path;
  struct stat status{};
  while (stat(nearest.c_str(), &status) != 0) {
    if (!nearest.has_relative_path()) return {};
    nearest = nearest.parent_path();
  }
  if (status.st_uid == geteuid()) return {};
  return fmt::format("; another user (uid {}) owns {}, so run piso as that user, or take it over with `chown -R`",
                     status.st_uid, nearest == path ? "it" : nearest.string());
}

void write_file(const Path& path, std::string_view content, Durability durability, const Path& drafts) {
  const Path draft = (drafts.empty() ? path.parent_path() : drafts) / fmt::format(".draft-{}", gettid());
  const Stream stream(fdopen(open_private(draft, O_WRONLY | O_TRUNC, has_run_bit(path) ? 0700 : 0600), "w"));
  if (!drafts.empty()) make_folder(path.parent_path());
  const bool written = stream && std::fwrite(content.data(), 1, content.size(), stream.get()) == content.size() &&
                       std::fflush(stream.get()) == 0 &&
                       (durability == Durability::Crash || fdatasync(fileno(stream.get())) == 0);
  if (written && std::rename(draft.c_str(), path.c_str()) == 0) return;
  const int cause = errno;
  unlink(draft.c_str());
  errno = cause;
  fail_on("write", path);
}

void write_record(const Path& path, const Json& record, Durability durability) {
  write_file(path, record.pretty() + '\n', durability);
}

void touch(const Path& path) {
  const int fd = open_private(path, O_WRONLY);
  futimens(fd, nullptr);
  close(fd);
}

void set_run_bit(const Path& path, bool is_set) {
  if (has_run_bit(path) != is_set) chmod(path.c_str(), is_set ? 0700 : 0600);
}

void give_to_owner(const Path& folder) noexcept {
  struct stat status{};
  if (geteuid() != 0 || stat(folder.c_str(), &status) != 0 || status.st_uid == 0) return;
  std::error_code gone;
  for (fs::recursive_directory_iterator entry(folder, gone), end; entry != end; entry.increment(gone)) {
    take_owner_of(folder, entry->path());
  }
}

void make_folder(const Path& path) {
  std::error_code absent;
  if (path.empty() || fs::is_directory(path, absent)) return;
  make_folder(path.parent_path());
  if (mkdir(path.c_str(), 0700) != 0 && errno != EEXIST) fail_on("create", path);
  take_owner_of(path.parent_path(), path);
}

std::vector<Path> entries_of(const Path& folder) {
  std::error_code absent;
  return {fs::directory_iterator(folder, absent), fs::directory_iterator()};
}

std::vector<std::string> names_in(const Path& folder) {
  std::vector<std::string> names;
  const std::unique_ptr<DIR, int (*)(DIR*)> stream(opendir(folder.c_str()), closedir);
  while (const dirent* entry = stream ? readdir(stream.get()) : nullptr) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  return names;
}

void remove_quietly(const Path& path) {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

bool is_older_than(const Path& path, std::chrono::seconds age) {
  std::error_code absent;
  const fs::file_time_type changed = fs::last_write_time(path, absent);
  return !absent && changed + age < fs::file_time_type::clock::now();
}

FileLock FileLock::acquire(const Path& path) {
  std::optional<FileLock> lock = try_acquire(path, std::chrono::seconds(30));
  if (!lock) fail("another process holds {}", path.string());
  return *std::move(lock);
}

std::optional<FileLock> FileLock::try_acquire(const Path& path, std::chrono::milliseconds max_wait) {
  FileLock lock(open_private(path, O_RDWR));
  const auto deadline = std::chrono::steady_clock::now() + max_wait;
  while (flock(lock.fd_, LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) fail_on("lock", path);
    if (std::chrono::steady_clock::now() >= deadline) return std::nullopt;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return lock;
}

bool FileLock::is_held(const Path& path) {
  const FileLock probe(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return probe.fd_ >= 0 && flock(probe.fd_, LOCK_SH | LOCK_NB) != 0;
}

FileLock::~FileLock() {
  if (fd_ >= 0) close(fd_);
}

}  // namespace sleeptime
