#pragma once

#include "base/files.hpp"

namespace piso {

/// pi's lock on a shared file: the folder `<file>.lock`. Hold it only for moments, as pi gives up quickly.
class FileLock {
 public:
  /// Waits for the holder, and takes over a lock that a dead one left. Throws an Error if it cannot be had.
  explicit FileLock(const Path& file);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

 private:
  Path folder_;
};

}  // namespace piso
