// Finds files for `@` away from the thread that draws. One thread lists the project, first its top and then all of it.
// Another ranks the latest list for the latest query, so that neither a slow disk nor a huge list holds up the other.
#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/mutex.hpp"
#include "base/serial_queue.hpp"
#include "base/warn.hpp"

namespace piso::terminal {

class FileFinder {
 public:
  using Files = std::vector<std::string>;  ///< Relative to the project. A folder ends in a slash.

  /// `found` gets the best files whenever the query or the list has changed. Both are called on other threads.
  FileFinder(Path cwd, std::function<void(Files)> found, Warn warn)
      : cwd_(std::move(cwd)), found_(std::move(found)), warn_(std::move(warn)) {}
  ~FileFinder() { closing_.request_stop(); }

  /// The start of a mention lists the project anew.
  void find(std::string query, bool starts_mention);

 private:
  Files list(std::size_t depth);
  void list_anew();
  void request_ranking();

  Path cwd_;
  std::function<void(Files)> found_;
  Warn warn_;
  std::stop_source closing_;
  Guarded<std::string> query_;
  Replaceable<const Files> files_;
  std::atomic<bool> is_listing_ = false;
  std::atomic<bool> is_ranking_due_ = false;
  bool has_warned_ = false;  ///< Of the thread that lists.
  // The threads start with the first mention. The one that lists posts to the other, so it must end first.
  std::optional<SerialQueue> rankings_;
  std::optional<SerialQueue> listings_;
};

}  // namespace piso::terminal
