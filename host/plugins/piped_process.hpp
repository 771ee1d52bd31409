#pragma once

#include <condition_variable>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <thread>

#include "base/mutex.hpp"
#include "base/process.hpp"

namespace piso::plugins {

/// A program that a plugin talks to through pipes. A thread collects its output all the time, so that a long write
/// cannot deadlock with the answer to it. Thread-safe.
class PipedProcess {
 public:
  struct Output {
    std::string out;
    std::string err;
    std::optional<int> exit_code;  ///< Set once it has ended and nothing is left to read.
  };

  /// Throws an Error if it cannot be started.
  explicit PipedProcess(const Command& command);

  /// Throws an Error if the program has closed its input, or `stop` comes first.
  void write(std::string_view text, const std::stop_token& stop);
  void close_input();
  /// Waits for output or for the end. The result is empty if `stop` comes first.
  Output read(const std::stop_token& stop);
  /// Asks its process group to end, and kills it shortly after. Does not wait; the destructor does.
  void terminate() { collector_.request_stop(); }

 private:
  void collect(Child child, const Fd& out, const Fd& err, const std::stop_token& stop);
  /// Returns false at the end of the pipe.
  bool take_output(int fd, bool is_stderr, const std::stop_token& stop);

  Guarded<Fd> input_;
  Mutex mutex_;
  std::condition_variable_any changed_;
  Output unread_ PISO_GUARDED_BY(mutex_);
  std::jthread collector_;
};

/// One plugin's programs, by id. Thread-safe.
class PipedProcesses {
 public:
  using Id = std::int64_t;

  Id start(const Command& command);
  // These two throw an Error for an id that is unknown or closed.
  std::shared_ptr<PipedProcess> find(Id id);
  void close(Id id);

  void terminate_all();
  void clear();

 private:
  Mutex mutex_;
  Id last_id_ PISO_GUARDED_BY(mutex_) = 0;
  std::map<Id, std::shared_ptr<PipedProcess>> running_ PISO_GUARDED_BY(mutex_);
};

}  // namespace piso::plugins
