// take_turns() is the loop itself. A turn stores its input, compacts if the context is full, asks the model
// (model_call.cpp) and runs the tools that the reply calls (tool_batch.cpp). After a failed reply, recover() applies
// the remedy that the provider named: a retry, a compaction or one more message.
#include "agent/loop.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "agent/context_meter.hpp"
#include "agent/model_call.hpp"
#include "agent/retry.hpp"
#include "agent/tool_batch.hpp"
#include "core/tokens.hpp"

namespace piso {
namespace {

using Status = RunOutcome::Status;

std::int64_t estimate_preamble(const TurnSetup& setup) {
  std::int64_t tokens = estimate_tokens(setup.system_prompt);
  for (const ToolPtr& tool : setup.tools) {
    tokens += estimate_tokens(tool->spec().description) + estimate_tokens(tool->spec().parameters.text);
  }
  return tokens;
}

std::vector<const ToolCall*> calls_in_order(const AssistantMessage& reply, const std::string& final_tool) {
  std::vector<const ToolCall*> calls;
  std::vector<const ToolCall*> final_calls;
  for (const ToolCall* call : tool_calls_of(reply)) {
    auto& list = call->name == final_tool ? final_calls : calls;
    list.push_back(call);
  }
  calls.insert(calls.end(), final_calls.begin(), final_calls.end());
  return calls;
}

bool all_ask_to_end(const Messages& results) {
  const auto asks = [](const MessagePtr& answer) { return answer->as<ToolResultMessage>()->result.ends_run; };
  return !results.empty() && std::ranges::all_of(results, asks);
}

class Loop {
 public:
  Loop(LoopDriver& driver, Session& session, EventBus& bus, std::stop_token stop)
      : driver_(driver), session_(session), bus_(bus), stop_(std::move(stop)) {}

  RunOutcome run(Messages input) {
    RunOutcome outcome;
    input_ = std::move(input);
    begin();
    try {
      outcome = take_turns();
    } catch (const std::exception& error) {
      outcome = {Status::Failed, error.what()};
    }
    close_retries(outcome.error.empty() ? std::nullopt : std::optional(outcome.error));
    if (has_begun_) end(false);
    if (outcome.status == Status::Finished) compact_if_full(session_.messages());
    outcome.last_reply = last_reply_;
    return outcome;
  }

 private:
  RunOutcome take_turns() {
    while (true) {
      bus_.emit(event::TurnStart{turn_index_}, stop_);
      add_messages(std::exchange(input_, {}));
      const ModelReply reply = ask_model();
      const event::TurnEnd turn = finish_turn(reply.message);

      if (stop_.stop_requested() || reply.message.stop_reason == StopReason::Aborted) return aborted();
      if (reply.message.failed()) {
        if (!recover(reply)) return stop_.stop_requested() ? aborted() : failure(reply);
        input_ = driver_.take_input(Delivery::Steer, stop_);
        continue;
      }
      if (auto verdict = driver_.after_turn(turn, stop_)) return *verdict;
      if (all_ask_to_end(turn.tool_results)) return {};
      input_ = driver_.take_input(Delivery::Steer, stop_);
      if (!input_.empty() || !turn.tool_results.empty()) continue;
      input_ = driver_.take_input(Delivery::FollowUp, stop_);
      if (input_.empty()) return conclusion(reply.message);
    }
  }

  ModelReply ask_model() {
    add_messages(driver_.take_late_input(stop_));
    setup_ = driver_.prepare_turn();
    Messages messages = session_.messages();
    if (compact_if_full(messages)) {
      add_messages(driver_.take_late_input(stop_));
      setup_ = driver_.prepare_turn();
      messages = session_.messages();
    }
    return call_model(setup_, std::move(messages), session_.header().id, bus_, stop_);
  }

  event::TurnEnd finish_turn(const AssistantMessage& reply) {
    last_reply_ = make_message(reply);
    session_.append_message(last_reply_);
    added_.push_back(last_reply_);
    bus_.emit(event::MessageEnd{last_reply_}, stop_);

    Messages results;
    if (!reply.failed()) {
      close_retries(std::nullopt);
      compacted_for_overflow_ = false;
      has_prompted_ = false;
      results = run_tool_calls(calls_in_order(reply, setup_.final_tool), setup_.tools, session_, bus_, stop_);
      added_.insert(added_.end(), results.begin(), results.end());
    }
    return bus_.emit(event::TurnEnd{turn_index_++, last_reply_, std::move(results)}, stop_);
  }

  /// Returns whether to ask again. As in pi, each attempt has its own `agent_start` and `agent_end`.
  bool recover(const ModelReply& reply) {
    if (reply.remedy == Remedy::Compact) {
      if (!setup_.compaction_threshold || std::exchange(compacted_for_overflow_, true)) return false;
      end(false);
      if (!driver_.compact(CompactionReason::Overflow, stop_)) return false;
    } else if (reply.remedy == Remedy::Prompt) {
      if (std::exchange(has_prompted_, true)) return false;
      add_messages({make_message(CustomMessage{"continue", {Text{"Please continue."}}, false})});
      end(true);
    } else {
      const auto delay = retry_delay(setup_.retry, reply, retries_ + 1);
      if (!delay) return false;
      end(true);
      driver_.set_waiting_to_retry(true);
      bus_.emit(event::AutoRetryStart{++retries_, setup_.retry.max_retries, *delay, reply.message.error_message});
      const bool has_waited = sleep_for(*delay, stop_);
      driver_.set_waiting_to_retry(false);
      if (!has_waited) return false;
    }
    begin();
    return true;
  }

  void close_retries(const std::optional<std::string>& error) {
    if (retries_ > 0) bus_.emit(event::AutoRetryEnd{!error, std::exchange(retries_, 0), error.value_or("")});
  }

  bool compact_if_full(const Messages& messages) {
    if (!setup_.compaction_threshold || stop_.stop_requested()) return false;
    meter_.update(messages);
    const std::int64_t tokens = meter_.tokens(estimate_preamble(setup_));
    if (tokens <= std::max(*setup_.compaction_threshold, postponed_until_)) return false;
    const bool compacted = driver_.compact(CompactionReason::Threshold, stop_);
    // A compaction that fails would otherwise be paid for again in every turn.
    postponed_until_ = compacted ? 0 : tokens + tokens / 20;
    return compacted;
  }

  void add_messages(const Messages& messages) {
    for (const MessagePtr& message : messages) {
      store_and_announce(message, session_, bus_, stop_);
      added_.push_back(message);
    }
  }

  void begin() {
    has_begun_ = true;
    turn_index_ = 0;
    bus_.emit(event::AgentStart{}, stop_);
  }

  void end(bool will_retry) {
    has_begun_ = false;
    // Plugins clean up here, so an abort must not cut their handlers short.
    bus_.emit(event::AgentEnd{std::exchange(added_, {}), will_retry},
              stop_.stop_requested() ? std::stop_token() : stop_);
  }

  static RunOutcome aborted() { return {Status::Aborted, "the run was stopped"}; }

  static RunOutcome failure(const ModelReply& reply) {
    const std::string& cause = reply.message.error_message;
    if (reply.remedy != Remedy::Compact) return {Status::Failed, cause};
    return {Status::Failed, fmt::format("the conversation does not fit the model's context window: {}", cause)};
  }

  static RunOutcome conclusion(const AssistantMessage& reply) {
    if (reply.stop_reason != StopReason::Length) return {};
    return {Status::Truncated, "the answer was truncated: it reached the model's token limit"};
  }

  LoopDriver& driver_;
  Session& session_;
  EventBus& bus_;
  std::stop_token stop_;

  TurnSetup setup_;
  Messages input_;  ///< Opens the next turn.
  Messages added_;  ///< Since `agent_start`.
  MessagePtr last_reply_;
  ContextMeter meter_;
  std::int64_t postponed_until_ = 0;
  int turn_index_ = 0;
  int retries_ = 0;
  bool has_begun_ = false;
  bool compacted_for_overflow_ = false;
  bool has_prompted_ = false;
};

}  // namespace

void store_and_announce(const MessagePtr& message, Session& session, EventBus& bus, const std::stop_token& stop) {
  session.append_message(message);
  bus.emit(event::MessageStart{message}, stop);
  bus.emit(event::MessageEnd{message}, stop);
}

RunOutcome run_loop(Messages input, LoopDriver& driver, Session& session, EventBus& bus, const std::stop_token& stop) {
  return Loop(driver, session, bus, stop).run(std::move(input));
}

}  // namespace piso
