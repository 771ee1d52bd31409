#pragma once

#include <cstdint>
#include <deque>
#include <string>

#include "base/files.hpp"
#include "base/warn.hpp"
#include "session/entry_tree.hpp"

namespace piso {

/// Holds the lines of a session's entries: on disk, or in a backlog in memory until they can be written.
/// No failure to write is thrown. It is reported once, and the next flush tries again.
class Journal {
 public:
  struct LinePlace {
    std::uint64_t offset = 0;
    std::uint32_t length = 0;
    std::uint32_t line_number = 0;  ///< 0 for what this process wrote.
  };

  /// Never writes if `file` is empty. `fd` may be closed while there is no file yet.
  Journal(Path file, Fd fd, Warn warn);
  ~Journal();

  /// Sets the line that an empty file gets first. `is_stored` says that the file already has it.
  void set_header(std::string line, bool is_stored) {
    header_ = std::move(line);
    has_header_ = is_stored;
  }
  /// Entries are numbered in the order in which they are added: those found in the file, then the new ones.
  void add_stored(const LinePlace& place) { stored_.push_back(place); }
  void add(std::string line) { backlog_.push_back(std::move(line)); }

  /// Writes the backlog, creating the file if need be.
  void flush();
  /// Waits until what this process has written is on the disk.
  void sync();

  int fd() const { return fd_.get(); }
  /// Whether the file has been started, or an attempt to start it has failed.
  bool has_begun() const { return has_header_ || failing_; }
  std::size_t unsaved() const { return failing_ ? backlog_.size() : 0; }
  std::string line(EntryIndex index) const;
  std::uint32_t line_number(EntryIndex index) const { return index < stored_.size() ? stored_[index].line_number : 0; }

 private:
  void create();
  void restore();
  void notice_other_writers();
  /// Writes the line whole or not at all. Returns where the line starts.
  std::uint64_t write_line(const std::string& line);

  Path file_;
  Fd fd_;
  Warn warn_;
  std::string header_;
  std::deque<LinePlace> stored_;
  std::deque<std::string> backlog_;
  std::uint64_t size_ = 0;
  std::uint64_t synced_to_ = size_;
  bool has_header_ = false;
  bool ends_in_line_feed_ = false;  ///< As far as is known.
  bool name_is_durable_ = true;
  bool failing_ = false;
  bool told_of_other_writer_ = false;
};

}  // namespace piso
