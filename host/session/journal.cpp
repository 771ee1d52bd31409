#include "session/journal.hpp"

#include <tuple>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/utility.hpp"
#include "session/line_reader.hpp"
#include "session/session_file.hpp"

namespace piso {
namespace {

/// fdatasync would also wait for all that others have just written, such as the whole of a fresh copy.
bool sync_range(int fd, std::uint64_t from, std::uint64_t to) {
  from -= from % static_cast<std::uint64_t>(getpagesize());
  void* const pages = from > 0 && from < to
                          ? mmap(nullptr, to - from, PROT_READ, MAP_SHARED, fd, static_cast<off_t>(from))
                          : MAP_FAILED;
  if (pages == MAP_FAILED) return fdatasync(fd) == 0;
  const ScopeExit unmap([&] { munmap(pages, to - from); });
  return msync(pages, to - from, MS_SYNC) == 0;
}

}  // namespace

Journal::Journal(Path file, Fd fd, Warn warn)
    : file_(std::move(file)), fd_(std::move(fd)), warn_(std::move(warn)), size_(fd_ ? size_of(fd_.get()) : 0) {}

Journal::~Journal() {
  // A child between fork and exec still shares the descriptor, and would keep the lock that long.
  if (fd_) flock(fd_.get(), LOCK_UN);
}

void Journal::flush() {
  if (file_.empty() || backlog_.empty()) return;
  try {
    if (!fd_) create();
    if (!is_same_file(file_, fd_.get())) restore();
    notice_other_writers();
    if (!has_header_ || size_ == 0) write_line(header_);
    has_header_ = true;
    for (; !backlog_.empty(); backlog_.pop_front()) {
      stored_.push_back({write_line(backlog_.front()), static_cast<std::uint32_t>(backlog_.front().size())});
    }
    if (std::exchange(failing_, false)) warn_("the session is being saved again, and nothing was lost");
  } catch (const Error& error) {
    if (std::exchange(failing_, true)) return;
    warn_(fmt::format("{}. The session goes on in memory and is saved as soon as that is possible", error.what()));
  }
}

void Journal::sync() {
  if (failing_) flush();
  if (file_.empty() || !fd_ || (synced_to_ == size_ && name_is_durable_)) return;
  const std::uint64_t from = std::exchange(synced_to_, size_);
  if (!sync_range(fd_.get(), name_is_durable_ ? from : 0, size_) && errno != EINVAL) {
    warn_(fmt::format("cannot write {}: {}", file_.native(), std::generic_category().message(errno)));
  }
  if (!std::exchange(name_is_durable_, true)) {
    if (const Fd folder(open(file_.parent_path().c_str(), O_RDONLY | O_CLOEXEC)); folder) fsync(folder.get());
  }
}

std::string Journal::line(EntryIndex index) const {
  if (index >= stored_.size()) return backlog_.at(index - stored_.size());
  return read_at(fd_.get(), stored_[index].offset, stored_[index].length);
}

void Journal::create() {
  make_directories(file_.parent_path(), 0700);
  Fd fd = open_locked(file_, O_CREAT);
  if (size_of(fd.get()) > 0) throw Error("another program has made {}", file_.native());
  fd_ = std::move(fd);
  name_is_durable_ = false;
}

/// The name is gone or leads to another file, but the open descriptor still has every byte.
void Journal::restore() {
  constexpr std::size_t kChunkBytes = 1 << 20;
  make_directories(file_.parent_path(), 0700);
  const Path draft = backup_name_for(file_);
  Fd copy = open_locked(draft, O_CREAT | O_EXCL);
  const ScopeExit remove_draft([&] { unlink(draft.c_str()); });
  std::uint64_t copied = 0;
  for (std::string chunk; !(chunk = read_at(fd_.get(), copied, kChunkBytes)).empty(); copied += chunk.size()) {
    if (!write_all(copy.get(), chunk)) throw_errno("cannot write {}", file_.native());
  }

  std::string what_happened = "was deleted or moved";
  if (access(file_.c_str(), F_OK) == 0) {
    const Fd other_file = open_locked(file_, 0);
    const Path aside = backup_name_for(file_);
    if (rename(file_.c_str(), aside.c_str()) != 0) throw_errno("cannot write {}", file_.native());
    what_happened = fmt::format("was replaced by another file, which is now {}", aside.native());
  }
  if (rename(draft.c_str(), file_.c_str()) != 0) throw_errno("cannot write {}", file_.native());
  fd_ = std::move(copy);
  name_is_durable_ = false;
  warn_(fmt::format("the session {} {}; it has been written again in full", file_.native(), what_happened));
}

/// pi takes no lock, nor does an editor.
void Journal::notice_other_writers() {
  const std::uint64_t size = size_of(fd_.get());
  if (size == size_) return;
  if (!std::exchange(told_of_other_writer_, true)) {
    warn_(fmt::format("another program has {} the session {}", size < size_ ? "cut short" : "written to",
                      file_.native()));
  }
  size_ = size;
  synced_to_ = std::min(synced_to_, size);
  ends_in_line_feed_ = false;
}

std::uint64_t Journal::write_line(const std::string& line) {
  const bool after_torn_line = !ends_in_line_feed_ && size_ > 0 && read_at(fd_.get(), size_ - 1, 1) != "\n";
  const std::string bytes = (after_torn_line ? "\n" : "") + line + '\n';
  if (!write_all(fd_.get(), bytes)) {
    const int cause = errno;
    ends_in_line_feed_ = false;
    std::ignore = ftruncate(fd_.get(), static_cast<off_t>(size_));
    size_ = size_of(fd_.get());
    errno = cause;
    throw_errno("cannot write {}", file_.native());
  }
  ends_in_line_feed_ = true;
  size_ += bytes.size();
  return size_ - line.size() - 1;
}

}  // namespace piso
