#include "agent/tool_batch.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <optional>
#include <thread>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace piso {
namespace {

constexpr std::size_t kMaxParallelCalls = 64;

Tool& find_tool(const Tools& tools, const std::string& name) {
  std::vector<std::string> names;
  for (const ToolPtr& tool : tools) {
    if (tool->spec().name == name) return *tool;
    names.push_back(tool->spec().name);
  }
  throw Error("There is no tool named {}. The tools are: {}.", name, names.empty() ? "none" : join(names, ", "));
}

/// One call on its way to a result.
class PendingCall {
 public:
  PendingCall(ToolCall call, Session& session, EventBus& bus, std::stop_token stop)
      : call_(std::move(call)), session_(session), bus_(bus), stop_(std::move(stop)) {}

  /// Returns whether the call may run. If not, it has its result.
  bool vet(const Tools& tools) {
    bus_.emit(event::ToolExecutionStart{call_}, stop_);
    try {
      if (!call_.fault.empty()) throw Error("{}", call_.fault);
      tool_ = &find_tool(tools, call_.name);
      arguments_ = checked_arguments(*tool_, from_raw(call_.arguments));
      call_.arguments = to_raw(arguments_);
      pass_gates();
      return true;
    } catch (const std::exception& refusal) {
      finish(ToolResult::error(refusal.what()));
      return false;
    }
  }

  void run() {
    if (stop_.stop_requested()) return finish(ToolResult::error("The run was stopped before this call began."));
    const auto started = SteadyClock::now();
    ToolResult result = execute();
    duration_ = std::chrono::duration_cast<Millis>(SteadyClock::now() - started);
    // A hook may be there to redact, so it also sees the result of a call that was stopped.
    finish(
        bus_.emit(event::ToolResultHook{call_, std::move(result)}, stop_.stop_requested() ? std::stop_token() : stop_)
            .result);
  }

  /// Waits for the result.
  MessagePtr report() {
    MessagePtr message = stored_.get();
    bus_.emit(event::ToolExecutionEnd{call_, message->as<ToolResultMessage>()->result, duration_}, stop_);
    return message;
  }

 private:
  void pass_gates() {
    auto gate = bus_.emit(event::ToolCallGate{call_}, stop_);
    if (gate.refusal) throw Error("{}", *gate.refusal);
    if (gate.call.arguments == call_.arguments) return;
    arguments_ = checked_arguments(*tool_, from_raw(gate.call.arguments));
    call_.arguments = std::move(gate.call.arguments);
  }

  ToolResult execute() {
    const auto report_progress = [this](const ToolResult& partial) {
      bus_.emit(event::ToolExecutionUpdate{call_, partial}, stop_);
    };
    try {
      return tool_->execute({call_.id, arguments_, stop_, report_progress});
    } catch (const std::exception& error) {
      return ToolResult::error(error.what());
    }
  }

  void finish(ToolResult result) {
    MessagePtr message = make_message(ToolResultMessage{call_.id, call_.name, std::move(result)});
    try {
      session_.append_message(message);
      finished_.set_value(std::move(message));
    } catch (...) {
      finished_.set_exception(std::current_exception());
    }
  }

  ToolCall call_;
  Session& session_;
  EventBus& bus_;
  std::stop_token stop_;
  Tool* tool_ = nullptr;
  Json arguments_;
  std::optional<Millis> duration_;
  std::promise<MessagePtr> finished_;
  std::future<MessagePtr> stored_ = finished_.get_future();
};

}  // namespace

Messages run_tool_calls(const std::vector<const ToolCall*>& calls, const Tools& tools, Session& session, EventBus& bus,
                        const std::stop_token& stop) {
  std::vector<PendingCall> pending;
  pending.reserve(calls.size());
  std::vector<PendingCall*> admitted;
  for (const ToolCall* call : calls) {
    if (pending.emplace_back(*call, session, bus, stop).vet(tools)) admitted.push_back(&pending.back());
  }

  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t index = next++; index < admitted.size(); index = next++) admitted[index]->run();
  };
  std::vector<std::jthread> workers;
  if (admitted.size() == 1) {
    work();  // The common case needs no thread.
  } else {
    while (workers.size() < std::min(admitted.size(), kMaxParallelCalls)) workers.emplace_back(work);
  }

  Messages results;
  for (PendingCall& call : pending) results.push_back(call.report());
  for (const MessagePtr& result : results) {
    bus.emit(event::MessageStart{result}, stop);
    bus.emit(event::MessageEnd{result}, stop);
  }
  return results;
}

}  // namespace piso
