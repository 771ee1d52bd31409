#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "base/files.hpp"
#include "tools/encoding.hpp"

namespace piso {

/// The most that is held in memory of one file: all of it for an edit or in UTF-16, else one line.
inline constexpr std::size_t kMaxTextBytes = 64 << 20;

/// A regular file of any size, read line by line.
class InputFile {
 public:
  /// Throws an Error for a folder, FIFO, socket or device, without opening it.
  explicit InputFile(const Path& path);

  std::size_t size() const { return size_; }
  /// Its first bytes. Valid until the first line is read, as are the next two.
  std::string_view head() const { return buffer_; }
  bool is_binary() const;
  /// Throws an Error that gives the type and size of a binary file.
  void require_text() const;

  /// Set for a file in UTF-16, whose lines are handed out as UTF-8.
  std::optional<Encoding> converted_from() const { return converted_from_; }

  /// The next line with its ending, valid until the next call; empty at the end. Of a line longer than `max_bytes`,
  /// the end may be missing.
  std::string_view next_line(std::size_t max_bytes);

 private:
  bool fill();

  Path path_;
  Fd file_;
  std::size_t size_ = 0;
  std::optional<Encoding> converted_from_;
  std::string buffer_;
  std::size_t consumed_ = 0;
};

/// Bytes of a text file as valid UTF-8 for a model.
std::string readable_text(std::string_view bytes, Encoding encoding);

}  // namespace piso
