// The runtime's state, by how long it lives.
//
// There are four lifetimes, and each has one owner: ProcessState, Configuration, OpenSession, and the RunState inside a
// session's RunControl. A reload, a change of session or the end of a run replaces its owner whole and resets no field,
// so nothing is carried over unless the code that makes the new owner hands it on. The parts that do the work, such as
// ModelSelection, Toolbox and Runner, are given the owners that they need.
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "agent/context_meter.hpp"
#include "agent/event_bus.hpp"
#include "base/install_tree.hpp"
#include "base/log.hpp"
#include "base/mutex.hpp"
#include "config/resources.hpp"
#include "config/settings.hpp"
#include "runtime/extensions.hpp"
#include "runtime/options.hpp"
#include "runtime/run_control.hpp"
#include "session/session.hpp"

namespace piso {

/// Lives as long as the program. Thread-safe.
class ProcessState {
 public:
  ProcessState(Workspace place, InstallTree install_tree, Log log_file, std::shared_ptr<Ui> first_ui)
      : workspace(std::move(place)), tree(std::move(install_tree)), log(std::move(log_file)), ui(std::move(first_ui)) {}

  Extensions& extensions() const { return *extensions_; }
  /// Null means that there are no plugins.
  void set_extensions(Extensions* extensions) {
    extensions_ = extensions != nullptr ? extensions : &no_extensions_;
    bus.set_handlers(extensions);
  }

  /// Returns a function that logs a line and shows it as a warning.
  Warn warn() const {
    return [this](const std::string& line) {
      log.warn(line);
      ui.get()->notify(line, Severity::Warning);
    };
  }

  const Workspace workspace;
  const InstallTree tree;
  const Log log;
  Replaceable<Ui> ui;
  Guarded<Options> options;
  EventBus bus;

 private:
  Extensions no_extensions_;
  std::atomic<Extensions*> extensions_ = &no_extensions_;
};

/// What the user's files said when they were last read. It never changes; a reload makes a new one.
struct Configuration {
  Settings settings;
  Resources resources;
};

/// The model that a session talks to.
struct SessionModel {
  std::optional<ModelInfo> info;
  std::string why_none;  ///< Why `info` is absent. It is empty if no model is configured at all.
  ThinkingLevel wanted_thinking = ThinkingLevel::Medium;
  std::shared_ptr<Model> connection;  ///< Made at the first request.
};

/// The current session, with all that must not outlast it. Thread-safe.
struct OpenSession {
  explicit OpenSession(std::shared_ptr<Session> opened, SessionModel first_model = {})
      : session(std::move(opened)), model(std::move(first_model)) {}

  const std::shared_ptr<Session> session;
  Guarded<SessionModel> model;
  Guarded<ContextMeter> meter;
  RunControl control;
};

using CurrentConfiguration = Replaceable<const Configuration>;
using CurrentSession = Replaceable<OpenSession>;

}  // namespace piso
