// Files that are private to the user and survive a crash. Failures name the path, and its owner if that is the cause.
// What root makes in another user's folder is given to that user, who could not use it otherwise.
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

/// No value unless it is a regular file. Throws if the user may not read it, or not look for it.
std::optional<std::string> read_file(const Path& path);
/// The same for a file that can be done without: it also has no value if the user may not read it.
std::optional<std::string> read_if_allowed(const Path& path);
/// Null if the file is missing or torn.
Json read_record(const Path& path);
/// Null unless `text` is JSON.
Json parse_record(std::string_view text);

/// Each is false if there is no such file or folder.
bool can_write(const Path& path);
bool has_run_bit(const Path& path);
/// A clause to append to a message of denied permission, if another user owns `path` or the nearest folder above it
/// that can be seen. It is empty otherwise.
std::string ownership_note(const Path& path);

enum class Durability {
  PowerCut,
  Crash,  ///< Enough for what can be made again, and quicker.
};

/// Readers see the old content or the new, and a run bit stays. The draft lies in `drafts`, or else beside the file.
void write_file(const Path& path, std::string_view content, Durability durability = Durability::PowerCut,
                const Path& drafts = {});
void write_record(const Path& path, const Json& record, Durability durability = Durability::PowerCut);
/// Creates an empty file, or renews its time.
void touch(const Path& path);
/// It does nothing on a file system that has no such bit.
void set_run_bit(const Path& path, bool is_set);
/// For what a library or another program has written as root: gives all that root owns below `folder` to the owner of
/// `folder`. It does nothing for other users, and passes over what it cannot change.
void give_to_owner(const Path& folder) noexcept;

void make_folder(const Path& path);
/// Returns the paths in a folder, or none if there is no such folder.
std::vector<Path> entries_of(const Path& folder);
/// Returns only the names in a folder, which is several times quicker.
std::vector<std::string> names_in(const Path& folder);
void remove_quietly(const Path& path);
/// False if there is no such file.
bool is_older_than(const Path& path, std::chrono::seconds age);

/// An flock, which ends with its process however that ends.
class FileLock {
 public:
  /// Throws if someone holds it for longer than anything should take.
  static FileLock acquire(const Path& path);
  static std::optional<FileLock> try_acquire(const Path& path, std::chrono::milliseconds max_wait = {});
  /// Whether some process holds it now. This writes nothing, so it works where the user may only read.
  static bool is_held(const Path& path);

  FileLock(FileLock&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  FileLock& operator=(FileLock&&) = delete;
  ~FileLock();

 private:
  explicit FileLock(int fd) : fd_(fd) {}

  int fd_;
};

}  // namespace sleeptime
