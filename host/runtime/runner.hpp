#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "agent/loop.hpp"
#include "agent/summary.hpp"
#include "runtime/lifetimes.hpp"
#include "runtime/model_selection.hpp"
#include "runtime/scheduler.hpp"
#include "runtime/toolbox.hpp"

namespace piso {

/// Turns input into runs on the scheduler's thread. Each method is told which session it works on, and the input waits
/// in that session, so none can reach another. Runtime documents the methods that it passes on. Thread-safe.
class Runner {
 public:
  using OpenSessionPtr = std::shared_ptr<OpenSession>;

  Runner(ProcessState& process, const CurrentConfiguration& configuration, ModelSelection& models, Toolbox& tools,
         Scheduler& scheduler)
      : process_(process), configuration_(configuration), models_(models), tools_(tools), scheduler_(scheduler) {}

  Disposition submit(const OpenSessionPtr& open, Prompt prompt, const std::stop_token& stop,
                     const std::function<void(Disposition)>& accepted);
  Disposition enqueue(OpenSession& open, Prompt prompt, const std::stop_token& stop);
  void send(const OpenSessionPtr& open, Prompt prompt);
  void send(const OpenSessionPtr& open, CustomMessage message, CustomDelivery delivery);
  WithdrawnTexts clear_queue(OpenSession& open);

  /// Returns the system prompt that the next request would carry.
  std::string system_prompt(const OpenSession& open) const;
  bool is_compacting() const { return is_compacting_; }

  // On the scheduler's thread.
  std::optional<CompactionResult> compact(Session& session, CompactionReason reason, const std::string& focus,
                                          const std::stop_token& stop);
  Summary summarize_aside(const SummaryTask& task, const std::stop_token& stop);

 private:
  class Run;

  /// Passes the prompt through the `input` handlers and expands it. Returns null if a plugin handled it.
  MessagePtr message_for(const OpenSession& open, Prompt prompt, const std::stop_token& stop);
  /// Must be called exactly when RunControl has answered Next::StartRun.
  void start_run(const OpenSessionPtr& open, Messages input);
  void announce_queue(const OpenSession& open);
  std::string compose_system_prompt(const OpenSession& open, const Tools& tools) const;

  ProcessState& process_;
  const CurrentConfiguration& configuration_;
  ModelSelection& models_;
  Toolbox& tools_;
  Scheduler& scheduler_;
  std::atomic<bool> is_compacting_ = false;
};

}  // namespace piso
