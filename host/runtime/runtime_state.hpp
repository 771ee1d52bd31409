// Shared by the files that implement Runtime.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "agent/context_meter.hpp"
#include "runtime/runner.hpp"
#include "runtime/runtime.hpp"
#include "runtime/scheduler.hpp"

namespace piso {

/// A value that is replaced whole, so that a reader keeps a consistent one for as long as it needs it.
template <typename Value>
class Replaceable {
 public:
  explicit Replaceable(std::shared_ptr<Value> value) : value_(std::move(value)) {}

  std::shared_ptr<Value> get() const {
    const std::lock_guard lock(mutex_);
    return value_;
  }
  std::shared_ptr<Value> exchange(std::shared_ptr<Value> value) {
    const std::lock_guard lock(mutex_);
    return std::exchange(value_, std::move(value));
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<Value> value_;
};

struct Runtime::State {
  State(Runtime& runtime, Workspace workspace, InstallTree tree, Log log, std::shared_ptr<Ui> ui);

  /// Tells the plugins that a session begins, and loads the resources that they add to.
  void begin_session(const std::string& reason, const Path& previous_file, const std::stop_token& stop);
  void replace_session(std::shared_ptr<Session> next, const std::string& reason, const std::stop_token& stop);
  std::vector<std::string> reload(const std::stop_token& stop);
  CompactionResult compact(const std::string& focus, const std::stop_token& stop);
  /// Where new sessions go; empty if they stay in memory.
  Path session_folder() const;

  /// Ends a run, then does `work` on the runtime's thread.
  template <typename Work>
  auto interrupt_for(Work work) {
    if (runner.is_running()) runner.abort({});
    return scheduler.perform(std::move(work));
  }

  Runtime& runtime;
  const Workspace workspace;
  const InstallTree tree;
  const Log log;
  Replaceable<Ui> ui;
  Options options;
  Replaceable<const Settings> settings;
  Replaceable<const Resources> resources;
  Replaceable<Session> session;

  EventBus bus;
  Extensions no_extensions;
  std::atomic<Extensions*> extensions = &no_extensions;
  std::optional<ModelSelection> models;  ///< Made last, since it asks the runtime for its parts.
  Toolbox tools;
  bool started = false;
  std::jthread warming_up;

  std::mutex meter_mutex;
  ContextMeter meter;

  Runner runner;
  Scheduler scheduler;
};

}  // namespace piso
