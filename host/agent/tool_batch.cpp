#include "agent/tool_batch.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <future>
#include <optional>
#include <system_error>
#include <thread>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/mutex.hpp"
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

/// Runs calls on as many threads as the system allows. No call begins until all threads exist, so that some can still
/// be given up if the system runs short. The destructor waits for them.
class CallPool {
 public:
  explicit CallPool(std::vector<PendingCall*> calls) : calls_(std::move(calls)) {
    if (calls_.size() > 1) start_threads();  // The common case needs none.
    if (threads_.empty()) run_calls();
  }

 private:
  void start_threads() {
    try {
      while (threads_.size() < std::min(calls_.size(), kMaxParallelCalls)) {
        threads_.emplace_back([this](const std::stop_token& dismissed) {
          if (wait_for_start(dismissed)) run_calls();
        });
      }
    } catch (const std::system_error&) {
      // The threads have used up the memory or the processes that the calls themselves will need.
      threads_.resize(threads_.size() / 4);
    }
    const Lock lock(mutex_);
    has_started_ = true;
    started_.notify_all();
  }

  bool wait_for_start(const std::stop_token& dismissed) {
    Lock lock(mutex_);
    return started_.wait(lock, dismissed, [&]() PISO_REQUIRES(mutex_) { return has_started_; });
  }

  void run_calls() {
    for (std::size_t index = next_++; index < calls_.size(); index = next_++) calls_[index]->run();
  }

  const std::vector<PendingCall*> calls_;
  std::atomic<std::size_t> next_ = 0;
  Mutex mutex_;
  std::condition_variable_any started_;
  bool has_started_ PISO_GUARDED_BY(mutex_) = false;
  std::vector<std::jthread> threads_;
};

Messages run_together(std::vector<PendingCall>& pending, const Tools& tools) {
  std::vector<PendingCall*> admitted;
  for (PendingCall& call : pending) {
    if (call.vet(tools)) admitted.push_back(&call);
  }
  const CallPool pool(std::move(admitted));
  Messages results;
  for (PendingCall& call : pending) results.push_back(call.report());
  return results;
}

Messages run_in_order(std::vector<PendingCall>& pending, const Tools& tools) {
  Messages results;
  for (PendingCall& call : pending) {
    if (call.vet(tools)) call.run();
    results.push_back(call.report());
  }
  return results;
}

bool calls_sequential_tool(const std::vector<const ToolCall*>& calls, const Tools& tools) {
  return std::ranges::any_of(tools, [&](const ToolPtr& tool) {
    return tool->spec().sequential && std::ranges::count(calls, tool->spec().name, &ToolCall::name) > 0;
  });
}

}  // namespace

Messages run_tool_calls(const std::vector<const ToolCall*>& calls, const Tools& tools, Session& session, EventBus& bus,
                        const std::stop_token& stop) {
  std::vector<PendingCall> pending;
  pending.reserve(calls.size());
  for (const ToolCall* call : calls) pending.emplace_back(*call, session, bus, stop);

  Messages results = calls_sequential_tool(calls, tools) ? run_in_order(pending, tools) : run_together(pending, tools);
  for (const MessagePtr& result : results) {
    bus.emit(event::MessageStart{result}, stop);
    bus.emit(event::MessageEnd{result}, stop);
  }
  return results;
}

}  // namespace piso
