#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include <sys/types.h>

namespace rewinding {

namespace fs = std::filesystem;
using Path = fs::path;

/// Owns a file descriptor, which may be -1.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  int get() const { return number_; }

 private:
  int number_;
};

/// The name of a file while it is being written. One that a crash left behind is never recorded.
inline constexpr std::string_view kDraftName = ".piso-rewind-draft";

/// Throws, with the cause that errno names.
[[noreturn]] void fail(std::string_view action, const Path& path);

/// There is no value unless it is a regular file that can be read.
std::optional<std::string> read_file(const Path& path);

/// Readers see the old file or the new one.
void replace_file(const Path& path, std::string_view content, mode_t permissions);

/// Waits until all that was written to the file system of `folder` is on the disk.
void flush_file_system(const Path& folder);

}  // namespace rewinding
