#include "store/files.hpp"

#include <array>
#include <cstring>

#include <fcntl.h>
#include <fmt/core.h>
#include <piso/json.hpp>
#include <sys/stat.h>
#include <unistd.h>

namespace rewinding {

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

void fail(std::string_view action, const Path& path) {
  throw piso::sdk::Error(fmt::format("cannot {} {}: {}", action, path.native(), std::strerror(errno)));
}

std::optional<std::string> read_file(const Path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  struct stat status{};
  if (fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  std::string content;
  content.reserve(static_cast<std::size_t>(status.st_size));
  std::array<char, 1 << 16> buffer;
  ssize_t count = 0;
  while ((count = read(file.get(), buffer.data(), buffer.size())) > 0) {
    content.append(buffer.data(), static_cast<std::size_t>(count));
  }
  return count == 0 ? std::optional(std::move(content)) : std::nullopt;
}

void replace_file(const Path& path, std::string_view content, mode_t permissions) {
  const Path draft = path.parent_path() / kDraftName;
  unlink(draft.c_str());
  const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (file.get() < 0) fail("write", path);
  while (!content.empty()) {
    const ssize_t count = write(file.get(), content.data(), content.size());
    if (count < 0) fail("write", path);
    content.remove_prefix(static_cast<std::size_t>(count));
  }
  // When root works in a user's project, the file must stay that user's.
  if (struct stat old{};
      geteuid() == 0 && (lstat(path.c_str(), &old) == 0 || stat(path.parent_path().c_str(), &old) == 0)) {
    std::ignore = fchown(file.get(), old.st_uid, old.st_gid);
  }
  if (fchmod(file.get(), permissions) != 0 || rename(draft.c_str(), path.c_str()) != 0) fail("write", path);
}

void flush_file_system(const Path& folder) {
  const Descriptor handle(open(folder.c_str(), O_RDONLY | O_CLOEXEC));
  if (syncfs(handle.get()) != 0) fail("flush", folder);
}

}  // namespace rewinding
