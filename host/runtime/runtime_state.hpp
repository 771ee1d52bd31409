// Shared by the files that implement Runtime.
#pragma once

#include <atomic>
#include <memory>
#include <thread>
#include <utility>
#include <vector>

#include "runtime/fifo_lock.hpp"
#include "runtime/lifetimes.hpp"
#include "runtime/runner.hpp"
#include "runtime/runtime.hpp"
#include "runtime/scheduler.hpp"

namespace piso {

/// Puts the owners of state and the parts together, and carries out the transitions between them.
struct Runtime::State {
  State(Workspace workspace, InstallTree tree, Log log, std::shared_ptr<Ui> ui);

  std::shared_ptr<Session> session() const { return current.get()->session; }
  SessionStore session_store() const;
  /// Returns the folder for new sessions, or an empty path if they stay in memory.
  Path session_folder() const;
  /// Stops the run and every job posted so far. The caller can wait for those with the mark.
  Scheduler::Mark abort(std::string reason);
  /// Refuses all further input and changes of session, and waits until nothing runs.
  void close();
  void replace_settings(Settings settings);

  /// Ends a run, then does `work` on the scheduler's thread.
  template <typename Work>
  auto interrupt_for(Work work) {
    const RunPhase phase = current.get()->control.phase();
    if (phase == RunPhase::Running || phase == RunPhase::Stopping) abort({});
    return scheduler.perform(std::move(work));
  }

  /// The same, in order with the prompts: those that come meanwhile wait, and then go to the new session.
  template <typename Work>
  auto change_session(Work work) {
    const FifoLock::Hold hold(input_order);
    return interrupt_for([&](const std::stop_token& stop) {
      if (!is_started || is_closed) throw Error("there is no session to change");
      return work(stop);
    });
  }

  // On the scheduler's thread.
  /// Tells the plugins that a session begins, and loads the resources that they add to.
  void begin_session(SessionReason reason, const Path& previous_file, const std::stop_token& stop);
  void load_resources_from(const ResourceOptions& wanted, const Warn& warn);
  void replace_session(std::shared_ptr<Session> next, SessionReason reason, const std::stop_token& stop);
  std::shared_ptr<Session> open_session_file(const Path& file);
  std::vector<std::string> reload(const std::stop_token& stop);
  CompactionResult compact(const std::string& focus, const std::stop_token& stop);

  ProcessState process;
  CurrentConfiguration configuration;
  CurrentSession current;

  std::atomic<bool> is_started = false;
  std::atomic<bool> is_closed = false;
  FifoLock input_order;
  /// Work such as a `!` command may keep a former session alive, and with it the lock of its file. Resuming that file
  /// must then reuse the object. Only the scheduler's thread uses this.
  std::vector<std::weak_ptr<Session>> earlier_sessions;
  std::jthread warming_up;

  ModelSelection models{process, configuration, current};
  Toolbox tools{process, configuration, [this] { return shell_environment(*session(), models); }};
  Runner runner{process, configuration, models, tools, scheduler};
  Scheduler scheduler{process.warn()};  ///< Last, since its destructor finishes jobs that use the rest.

 private:
  static Environment shell_environment(const Session& session, const ModelSelection& models);
};

}  // namespace piso
