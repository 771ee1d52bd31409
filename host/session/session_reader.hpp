// Reading any session file from a position, while its writer goes on.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/mutex.hpp"
#include "session/session.hpp"

namespace piso {

struct SessionSlice {
  struct Item {
    RawJson entry;
    std::uint64_t end = 0;  ///< The position after it.
  };

  SessionHeader header;
  std::vector<Item> items;
  std::uint64_t next = 0;  ///< Where to go on.
  bool at_end = false;
  /// Where the lines start that are no entry. One at `next` has no end yet, and may still be finished.
  std::vector<std::uint64_t> damaged{};
};

/// Keeps the last file that it had to convert, so that reading one in slices converts it once. Thread-safe.
class SessionReader {
 public:
  /// A position is a byte offset at the start of a line; 0 is the beginning. Reads whole entries, at least one, up to
  /// about `max_bytes`. Damaged lines are passed over, and a line still being written is left for later.
  SessionSlice read(const Path& file, std::uint64_t position, std::size_t max_bytes);

 private:
  Mutex mutex_;
  std::string converted_from_ PISO_GUARDED_BY(mutex_);  ///< The identity, size and time of the file.
  Fd converted_ PISO_GUARDED_BY(mutex_);
};

/// Of the file that `fd` has open. A damaged header is recovered as far as it can be; its folder may be empty.
SessionHeader read_header(const Path& file, int fd);

}  // namespace piso
