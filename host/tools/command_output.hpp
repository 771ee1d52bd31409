#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "base/files.hpp"
#include "tools/output_limits.hpp"

namespace piso {

/// Turns a stream of raw output into valid UTF-8 without escape codes, wherever the stream is cut into pieces.
/// A carriage return ends a line, and NUL shows as ␀.
class OutputCleaner {
 public:
  std::string feed(std::string_view raw);
  std::string finish();

 private:
  std::string unfinished_;  ///< The start of a character, escape sequence or CRLF.
};

/// A command's output in bounded space: its end in memory and, once that is not all of it, its start in a file.
class CommandOutput {
 public:
  static constexpr std::size_t kMaxLogBytes = 16 << 20;

  struct Tail {
    std::string text;
    std::optional<Truncation> truncation;
  };

  void append(std::string_view text);

  /// The last lines that fit the output limits.
  Tail tail() const;

  /// Empty while all fits, or if the file could not be written.
  const Path& log_path() const { return log_path_; }
  bool log_is_whole() const { return total_bytes_ <= kMaxLogBytes; }

 private:
  std::size_t total_lines() const;
  void open_log();
  void write_log(std::string_view text);

  std::string recent_;
  std::size_t total_bytes_ = 0;
  std::size_t line_breaks_ = 0;
  bool overflowed_ = false;
  Fd log_;
  Path log_path_;
  std::size_t logged_bytes_ = 0;
};

}  // namespace piso
