// Files that are private to the user and survive a crash. Failures name the path.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.hpp"

namespace sleeptime {

namespace fs = std::filesystem;
using Path = fs::path;

/// No value unless it is a regular file.
std::optional<std::string> read_file(const Path& path);
/// Null if the file is missing or torn.
Json read_record(const Path& path);

enum class Durability {
  PowerCut,
  Crash,  ///< Enough for what can be made again, and quicker.
};

/// Readers see the old content or the new. The draft lies in `drafts`, or else beside the file.
void write_file(const Path& path, std::string_view content, Durability durability = Durability::PowerCut,
                const Path& drafts = {});
void write_record(const Path& path, const Json& record, Durability durability = Durability::PowerCut);
/// Creates an empty file, or renews its time.
void touch(const Path& path);

void make_folder(const Path& path);
/// Empty if there is no such folder.
std::vector<Path> entries_of(const Path& folder);
void remove_quietly(const Path& path);
/// False if there is no such file.
bool is_older_than(const Path& path, std::chrono::seconds age);

/// An flock, which ends with its process however that ends.
class FileLock {
 public:
  /// Throws if someone holds it for longer than anything should take.
  static FileLock acquire(const Path& path);
  static std::optional<FileLock> try_acquire(const Path& path, std::chrono::milliseconds patience = {});

  FileLock(FileLock&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  FileLock& operator=(FileLock&&) = delete;
  ~FileLock();

 private:
  explicit FileLock(int fd) : fd_(fd) {}

  int fd_;
};

}  // namespace sleeptime
