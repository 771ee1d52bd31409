#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "agent/input_queue.hpp"
#include "agent/loop.hpp"
#include "agent/summary.hpp"
#include "runtime/prompt.hpp"
#include "runtime/scheduler.hpp"

namespace piso {

class Runtime;

/// Turns input into runs of the loop, and drives them. Runtime documents the methods that it passes on.
/// No event is emitted under the mutex, since a handler may call back.
class Runner : private LoopDriver {
 public:
  Runner(Runtime& runtime, Scheduler& scheduler) : runtime_(runtime), scheduler_(scheduler) {}

  Disposition submit(Prompt prompt, const std::stop_token& stop, const std::function<void(Disposition)>& accepted);
  Disposition enqueue(Prompt prompt, const std::stop_token& stop);
  void send(Prompt prompt);
  void send(CustomMessage message, CustomDelivery delivery);

  QueuedTexts queued() const;
  WithdrawnTexts clear_queue();

  bool is_running() const;
  bool is_compacting() const { return compacting_; }
  bool is_waiting_to_retry() const { return waiting_to_retry_; }
  RunOutcome last_outcome() const;
  void abort(std::string reason);
  /// Refuses all further input.
  void close();

  /// What the next request would carry.
  std::string system_prompt() const;

  // On the scheduler's thread.
  std::optional<CompactionResult> compact_now(CompactionReason reason, const std::string& focus,
                                              const std::stop_token& stop);
  Summary summarize_aside(const SummaryTask& task, const std::stop_token& stop);

 private:
  struct Queued {
    MessagePtr message;
    Delivery delivery;
  };
  /// From a plugin. A prompt has yet to pass the `input` handlers, which must not run inside the sender's call.
  using Sent = std::variant<Prompt, Queued>;

  /// A `before_agent_start` handler's change, kept as an addition where it is one so that the rest stays current.
  struct PromptOverride {
    std::string text;
    bool replaces = false;
  };

  // Input
  MessagePtr vet(Prompt prompt, const std::stop_token& stop);
  void accept(Sent sent, bool starts_run);
  void collect_sent(const std::stop_token& stop);
  void announce_queue();
  void refuse_if_closed() const;

  // The run
  void run(Messages input, const std::stop_token& stop);
  Messages open_run(Messages input, const std::stop_token& stop);
  Messages next_input(const std::stop_token& stop);
  void keep_only_news(const std::stop_token& stop);
  bool try_to_settle(std::optional<RunOutcome>& outcome, bool give_up);
  std::string compose_system_prompt(const Tools& tools) const;

  TurnSetup prepare_turn() override;
  std::optional<RunOutcome> after_turn(const event::TurnEnd& turn, const std::stop_token& stop) override;
  Messages take_input(Delivery delivery, const std::stop_token& stop) override;
  Messages take_late_input(const std::stop_token& stop) override;
  bool compact(CompactionReason reason, const std::stop_token& stop) override;
  void set_waiting_to_retry(bool is_waiting) override { waiting_to_retry_ = is_waiting; }

  Runtime& runtime_;
  Scheduler& scheduler_;
  std::atomic<bool> compacting_ = false;
  std::atomic<bool> waiting_to_retry_ = false;

  mutable std::mutex mutex_;
  bool running_ = false;
  bool closed_ = false;
  std::vector<Sent> sent_;
  InputQueue queue_;
  Messages for_next_prompt_;
  PromptOverride override_;
  std::string abort_reason_;
  RunOutcome last_outcome_;
};

}  // namespace piso
