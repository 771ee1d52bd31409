// What every frontend and plugin drives.
//
// The runtime has one thread, on which runs, compactions and session changes follow each other. Every method is
// thread-safe. Those marked "Blocks" run plugin code or wait for that thread: call them from neither the thread that
// draws nor an event handler. Failures are Errors.
//
// This class only delegates. The state is in lifetimes.hpp, and the transitions in session_changes.cpp.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "agent/event_bus.hpp"
#include "agent/input_queue.hpp"
#include "agent/run_outcome.hpp"
#include "base/install_tree.hpp"
#include "base/log.hpp"
#include "config/resources.hpp"
#include "config/settings.hpp"
#include "core/ui.hpp"
#include "runtime/extensions.hpp"
#include "runtime/model_selection.hpp"
#include "runtime/options.hpp"
#include "runtime/prompt.hpp"
#include "runtime/toolbox.hpp"
#include "session/session.hpp"
#include "session/session_store.hpp"

namespace piso {

struct ContextUsage {
  std::optional<std::int64_t> tokens;  ///< Unknown between a compaction and the next reply.
  std::int64_t context_window = 0;
};

class Runtime {
 public:
  /// Reads the settings. Until start(), the session is an empty one in memory.
  Runtime(Workspace workspace, InstallTree tree, Log log, std::shared_ptr<Ui> ui);
  ~Runtime();

  // ---- Setting up, in this order

  /// Null detaches the plugins for good: it aborts the run, waits until nothing runs, and refuses all further input.
  void set_extensions(Extensions* extensions);
  /// Stores the options and chooses the model. A subcommand, which has no session, needs no further step.
  void configure(Options options);
  /// Returns the former Ui.
  std::shared_ptr<Ui> set_ui(std::shared_ptr<Ui> ui);
  /// Begins to load what a request to the likely provider needs, which is otherwise left to start().
  void expect_request(const Options& options);
  /// Blocks. Opens the session, calls `opened`, and tells the plugins.
  void start(const std::function<void()>& opened = {});
  /// Blocks. Aborts what runs and tells the plugins; `stop` cuts their handlers short. Later input is refused.
  void shutdown(const std::stop_token& stop);

  // ---- Its parts

  const Workspace& workspace() const;
  const InstallTree& tree() const;
  Options options() const;
  const Log& log() const;
  EventBus& bus();
  Extensions& extensions() const;
  ModelSelection& models();
  Toolbox& tools();
  SessionStore session_store() const;
  std::shared_ptr<Ui> ui() const;
  std::shared_ptr<Session> session() const;
  std::shared_ptr<const Settings> settings() const;
  std::shared_ptr<const Resources> resources() const;

  /// Returns a function that logs a line and shows it as a warning.
  Warn warn() const;
  /// Saves one of the user's settings and applies it.
  void change_setting(std::string_view dotted_key, const Json& value);

  std::string system_prompt();
  ContextUsage context_usage();
  /// The plugins' commands, the prompt templates and the skills.
  std::vector<CommandInfo> commands() const;

  // ---- Input

  /// Blocks for a slash command, for `input` handlers, and while a run winds down or the session changes, but not for
  /// the run that it starts. Prompts and changes of session take effect in the order of the calls.
  /// `accepted` hears the disposition before that run's first event.
  Disposition submit(Prompt prompt, const std::stop_token& stop, const std::function<void(Disposition)>& accepted = {});
  /// Blocks like submit(), but never starts a run: when idle, the prompt waits for the next one.
  Disposition enqueue(Prompt prompt, const std::stop_token& stop);
  /// These two are for plugins, and never block. A run under way takes the input before its next request. When idle, a
  /// prompt starts a run, and a custom message does what `delivery` says.
  void send(Prompt prompt);
  void send(CustomMessage message, CustomDelivery delivery);

  QueuedTexts queued() const;
  WithdrawnTexts clear_queue();

  /// Blocks. Runs a command of the user's; its output joins the conversation unless it is excluded.
  BashExecution run_bash(const std::string& command, bool exclude_from_context,
                         const std::function<void(std::string_view)>& on_output, const std::stop_token& stop);

  // ---- The run

  bool is_running() const;
  bool is_compacting() const;
  bool is_idle() const;
  RunOutcome last_outcome() const;
  /// Blocks until nothing runs, or until `stop`. Returns how the last run ended.
  RunOutcome wait_until_idle(const std::stop_token& stop = {});
  /// Stops the run, compaction or session change under way. With a reason, a run counts as failed.
  void abort(std::string reason = {});
  /// Blocks until all that it stopped has ended, but not for a run that starts afterwards.
  void abort_and_wait();
  /// Gives up on a request that waits to be retried.
  void abort_retry();

  // ---- Changing the session. Each blocks, and first aborts a run. False, or no value, means a plugin cancelled it.

  bool new_session(const Path& parent_session = {});
  bool switch_session(const Path& file);
  /// Changes to a copy of the branch that ends just before a user message. Returns that message's text.
  std::optional<MarkedText> fork_before(const std::string& entry_id);
  /// Changes to a copy of the current branch.
  bool clone();
  /// Moves to an entry, or to just before a user message, whose text it then returns. With `summary_focus`, even an
  /// empty one, the branch that is left is summarised.
  std::optional<MarkedText> navigate(const std::string& entry_id, const std::optional<std::string>& summary_focus);
  CompactionResult compact(const std::string& focus);

  /// Blocks until the turn under way has ended; the run then goes on. Returns a message for each failure.
  std::vector<std::string> reload();

  // ---- Safe in event handlers

  /// These two return at once. The work is done when the turn under way has ended, and failures go to the Ui.
  void request_compaction(std::string focus);
  void request_reload();
  void set_session_name(const std::string& name);
  /// Returns the entry's id.
  std::string append_entry(const std::string& custom_type, const RawJson& data);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace piso
