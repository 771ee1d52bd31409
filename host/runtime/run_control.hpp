// The input that waits in one session, and the state of the run that takes it.
//
//   Idle --input--> Running --nothing left to do--> Settling --agent_settled has been heard--> Idle
//                      '--abort--> Stopping --the loop has returned--^
//
// One lock covers both the queue and the phase, which is what keeps input from being lost: a run settles only if the
// queue is empty, and input joins the queue only while a run will still look at it. In between, a prompt waits and then
// opens the next run. This class starts no thread and emits no event; it tells its caller what to do.
#pragma once

#include <condition_variable>
#include <optional>
#include <stop_token>
#include <string>
#include <variant>
#include <vector>

#include "agent/input_queue.hpp"
#include "agent/run_outcome.hpp"
#include "base/mutex.hpp"
#include "runtime/prompt.hpp"

namespace piso {

enum class RunPhase { Idle, Running, Stopping, Settling };

/// What `before_agent_start` handlers made of the system prompt. If they only appended to it, `text` is just the
/// addition, so that later changes to tools and skills still show.
struct PromptOverride {
  std::string text;
  bool replaces = false;
};

/// Thread-safe. Once it is closed, every method that adds input throws an Error.
class RunControl {
 public:
  struct QueuedMessage {
    MessagePtr message;
    Delivery delivery;
  };
  /// What a plugin sent. A prompt has yet to pass the `input` handlers, which must not run inside the sender's call.
  using Sent = std::variant<Prompt, QueuedMessage>;

  /// What the caller must do next.
  enum class Next { Nothing, StartRun, StoreMessage };

  // ---- Input

  /// Waits while a run stops or settles. Then the prompt joins a run, or the caller starts one with it. Throws an
  /// Error if it has no delivery and a run is active, or if `stop` ends the wait.
  Next admit(const MessagePtr& prompt, std::optional<Delivery> delivery, const std::stop_token& stop);
  /// Throws if admit() would now refuse this delivery, so that a prompt can be refused before any handler sees it.
  void require_room_for(std::optional<Delivery> delivery) const;
  /// Queues the message for the current or the next run, and starts none.
  void enqueue(MessagePtr message, Delivery delivery);
  /// Never waits, since the sender may be a handler that the run waits for.
  Next send(Sent sent, bool starts_run);
  void keep_for_next_prompt(MessagePtr message);

  QueuedTexts queued() const;
  WithdrawnTexts withdraw_user_messages();

  // ---- For the run

  std::stop_token stop_token() const;
  std::vector<Sent> take_sent();
  /// Queues a message that came from take_sent(). This works even after close().
  void requeue(QueuedMessage queued);
  Messages take(Delivery delivery, QueueMode mode);
  Messages take_plugin_steers();
  /// Takes the user's messages that an earlier run left behind when it was stopped.
  Messages take_left_behind();
  Messages take_next_prompt_messages();
  /// Empties the queue of what plugins sent. Their prompts would steer a run that is gone, and are dropped. Their
  /// custom messages are returned, since those still have something to tell.
  Messages take_plugin_leftovers();

  PromptOverride prompt_override() const;
  void set_prompt_override(PromptOverride change);
  void set_waiting_to_retry(bool is_waiting);

  /// If more input waits and the run can go on, returns no value and changes nothing. Otherwise moves on to Settling
  /// and returns the plugins' leftovers. `outcome` is absent if the loop never ran; an abort with a reason turns it
  /// into a failure.
  std::optional<Messages> try_to_settle(std::optional<RunOutcome>& outcome, bool cannot_go_on);
  /// Moves on to Idle, unless a plugin has started the next run meanwhile.
  void end_run();

  // ---- For anyone

  RunPhase phase() const;
  bool is_waiting_to_retry() const;
  RunOutcome last_outcome() const;
  /// Moves a run on to Stopping. With a reason, the run counts as failed.
  void abort(std::string reason);
  /// Waits while a run stops or settles. Returns false if `stop` came first.
  bool wait_while_ending(const std::stop_token& stop);

  /// Refuses all further input, and aborts the run.
  void close();
  bool is_closed() const;

 private:
  /// All that lasts for one run.
  struct RunState {
    RunPhase phase = RunPhase::Running;
    std::stop_source stop;
    std::string abort_reason;
    PromptOverride prompt_override;
    bool is_waiting_to_retry = false;
  };

  RunPhase current_phase() const PISO_REQUIRES(mutex_) { return run_ ? run_->phase : RunPhase::Idle; }
  bool is_ending() const PISO_REQUIRES(mutex_);
  Messages drain_plugin_input() PISO_REQUIRES(mutex_);
  void require_open() const PISO_REQUIRES(mutex_);

  mutable Mutex mutex_;
  std::condition_variable_any phase_changed_;
  std::optional<RunState> run_ PISO_GUARDED_BY(mutex_);
  bool is_closed_ PISO_GUARDED_BY(mutex_) = false;
  std::vector<Sent> sent_ PISO_GUARDED_BY(mutex_);
  InputQueue queue_ PISO_GUARDED_BY(mutex_);
  Messages for_next_prompt_ PISO_GUARDED_BY(mutex_);
  RunOutcome last_outcome_ PISO_GUARDED_BY(mutex_);
};

}  // namespace piso
