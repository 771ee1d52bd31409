// The agent loop: ask the model, run the tools it calls, and go on until it has nothing more to do.
// It knows no terminal, no HTTP and no plugin. Its driver hands it a model and tools, and events leave by the bus.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "agent/event_bus.hpp"
#include "agent/run_outcome.hpp"
#include "base/warn.hpp"
#include "config/settings.hpp"
#include "core/model.hpp"
#include "session/session.hpp"

namespace piso {

struct TurnSetup {
  std::shared_ptr<Model> model;
  Tools tools;
  std::string system_prompt;
  ThinkingLevel thinking = ThinkingLevel::Off;
  std::optional<std::int64_t> max_tokens;
  RetrySettings retry;
  std::optional<std::int64_t> compaction_threshold;  ///< No value: never compact.
  Warn notice;                                       ///< For what a provider has to tell the user; may be empty.
  RawJson reply_schema;                              ///< This and the next are as in ModelRequest.
  std::string forced_tool;
  std::string final_tool;  ///< Its calls come after the other calls of their reply.
};

/// The owner of a run, called on the loop's thread. The defaults are those of a run that nobody joins.
class LoopDriver {
 public:
  virtual ~LoopDriver() = default;

  /// Is called before every request, so that a change takes effect at once.
  virtual TurnSetup prepare_turn() = 0;

  /// If this returns an outcome, the run ends with it, whatever the model wanted to do next.
  virtual std::optional<RunOutcome> after_turn(const event::TurnEnd&, const std::stop_token&) { return std::nullopt; }

  /// Returns the messages that open the next turn. The loop asks for steers, and for follow-ups once the model is done.
  virtual Messages take_input(Delivery, const std::stop_token&) { return {}; }
  /// Returns what plugins have sent since the turn began. It is called just before the request.
  virtual Messages take_late_input(const std::stop_token&) { return {}; }

  /// Returns whether the conversation became shorter.
  virtual bool compact(CompactionReason, const std::stop_token&) { return false; }
  /// Is called before `auto_retry_start`, so that whoever hears that can give the retry up.
  virtual void set_waiting_to_retry(bool) {}
};

/// Stores a message and announces it.
void store_and_announce(const MessagePtr& message, Session& session, EventBus& bus, const std::stop_token& stop);

/// Runs from `agent_start` to the last `agent_end`. Every failure is in the outcome.
RunOutcome run_loop(Messages input, LoopDriver& driver, Session& session, EventBus& bus, const std::stop_token& stop);

}  // namespace piso
