#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "base/files.hpp"
#include "tools/output_limits.hpp"

namespace piso {

/// Turns a stream of raw output into valid UTF-8 without escape codes, wherever the stream is cut into pieces.
/// Carriage returns stay, and NUL shows as ␀.
class OutputCleaner {
 public:
  std::string feed(std::string_view raw);
  std::string finish();

 private:
  std::string unfinished_;  ///< The start of a character or escape sequence.
};

/// A command's output in bounded space: its end in memory and, once that is not all of it, its start in a file.
class CommandOutput {
 public:
  static constexpr std::size_t kMaxLogBytes = 16 << 20;

  struct Tail {
    std::string text;
    std::optional<Truncation> truncation;
  };

  /// An empty `log_folder` stands for the system's temporary folder.
  explicit CommandOutput(Path log_folder = {}) : log_folder_(std::move(log_folder)) {}

  /// Text after a carriage return takes the place of its line, as a progress bar expects.
  void append(std::string_view text);

  /// The last lines that fit the output limits.
  Tail tail() const;

  /// Empty while all fits, or if the file could not be written.
  const Path& log_path() const { return log_path_; }
  bool log_is_whole() const { return static_cast<bool>(log_); }
  /// Whether any text was replaced after a carriage return.
  bool has_redrawn() const { return has_redrawn_; }

 private:
  void append_without_returns(std::string_view text);
  std::size_t total_lines() const;
  void open_log();
  void write_log(std::string_view text);

  Path log_folder_;
  std::string recent_;
  std::size_t total_bytes_ = 0;
  std::size_t line_breaks_ = 0;
  std::size_t last_line_bytes_ = 0;
  bool has_redrawn_ = false;
  bool is_after_return_ = false;
  bool overflowed_ = false;
  Fd log_;
  Path log_path_;
  std::size_t logged_bytes_ = 0;
};

}  // namespace piso
