#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace piso {

/// The longest line of a session file that is read; a longer one counts as damaged.
inline constexpr std::size_t kMaxEntryBytes = 64 << 20;

/// Streams the lines of a file through one small buffer, passing over blank ones.
class LineReader {
 public:
  struct Line {
    std::string_view text;     ///< Without BOM, blanks and line end; empty if too long. Valid until the next line.
    std::uint64_t offset = 0;  ///< Of `text`.
    std::uint64_t end = 0;     ///< Where the next line starts.
    std::uint32_t number = 0;  ///< From 1, counted from where reading began.
    bool terminated = false;
  };

  explicit LineReader(int fd, std::uint64_t position = 0) : fd_(fd), buffer_offset_(position) {}

  std::optional<Line> next();

 private:
  bool fill();

  int fd_;
  std::string buffer_;
  std::uint64_t buffer_offset_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::uint32_t number_ = 0;
};

/// Fewer bytes than `length` where the file ends.
std::string read_at(int fd, std::uint64_t offset, std::size_t length);
std::uint64_t size_of(int fd);

}  // namespace piso
