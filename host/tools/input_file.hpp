#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/files.hpp"

namespace piso {

/// The most that is held in memory of one file: all of it for an edit or a conversion, else one line.
inline constexpr std::size_t kMaxTextBytes = 64 << 20;

/// A regular file of any size, read line by line.
class InputFile {
 public:
  /// Throws an Error for a folder, FIFO, socket or device, without opening it. An empty `encoding` is the one that the
  /// byte order mark names, else UTF-8.
  explicit InputFile(const Path& path, std::string encoding = {});

  std::size_t size() const { return size_; }
  /// Its first bytes. Valid until the first line is read, as are the next two.
  std::string_view head() const { return buffer_; }
  bool is_binary() const;
  /// Throws an Error that gives the type and size of a binary file.
  void require_text() const;

  /// That of the file. Its lines are handed out as UTF-8.
  const std::string& encoding() const { return encoding_; }

  /// The next line with its ending, valid until the next call; empty at the end. Of a line longer than `max_bytes`,
  /// the end may be missing.
  std::string_view next_line(std::size_t max_bytes);
  /// The same, but with all the whole lines after it that have been read already.
  std::string_view next_lines(std::size_t max_bytes);

 private:
  bool fill();

  Path path_;
  Fd file_;
  std::size_t size_ = 0;
  std::string encoding_;
  std::string fault_;  ///< Why it could not be converted.
  std::string buffer_;
  std::size_t consumed_ = 0;
};

/// Lines of an InputFile as valid UTF-8 for a model.
std::string readable_text(std::string_view lines);

}  // namespace piso
