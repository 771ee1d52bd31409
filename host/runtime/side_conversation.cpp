#include "runtime/side_conversation.hpp"

#include <algorithm>
#include <thread>

#include "agent/loop.hpp"
#include "agent/retry.hpp"
#include "base/error.hpp"
#include "runtime/runtime.hpp"

namespace piso {
namespace {

ModelChoice side_model(Runtime& runtime, const std::string& reference) {
  if (!reference.empty()) return runtime.models().registry().resolve(reference);
  return {runtime.models().required()};
}

void count_in_session(Session& session, const std::string& kind, const ModelInfo& model, const Usage& usage) {
  if (usage.total() > 0) session.append_usage(kind, model, usage);
}

Tools sub_agent_tools(Runtime& runtime, const SubAgentSpec& spec, const Path& cwd) {
  Tools tools = spec.own_tools;
  if (spec.builtin_tools.empty()) return tools;

  ShellOptions shell = runtime.tools().shell_options();
  shell.environment = [own = spec.environment, inherited = shell.environment] {
    Environment variables = own;
    variables.merge(inherited());
    return variables;
  };
  const Tools builtins = make_builtin_tools({cwd, spec.root, spec.readable}, make_shell(std::move(shell)));
  const auto name = [](const ToolPtr& tool) { return tool->spec().name; };
  for (const std::string& wanted : spec.builtin_tools) {
    const auto builtin = std::ranges::find(builtins, wanted, name);
    if (builtin == builtins.end()) throw Error("there is no built-in tool named {}", wanted);
    if (std::ranges::find(tools, wanted, name) == tools.end()) tools.push_back(*builtin);
  }
  return tools;
}

/// All that hears a sub-agent's bus: its caller, and the parent's gates.
class SubAgentListeners final : public EventHandlers {
 public:
  SubAgentListeners(const SubAgentSpec& spec, EventBus& parent) : spec_(spec), parent_(parent) {}

  bool wants(std::string_view name) const override {
    return caller_wants(name) || (name == event::ToolCallGate::kName && spec_.pass_parent_gates);
  }

  void deliver(Event& event, const std::stop_token& stop) override {
    if (caller_wants(name_of(event))) spec_.on_event(event, stop);
    auto* gate = std::get_if<event::ToolCallGate>(&event);
    if (gate != nullptr && !gate->refusal && spec_.pass_parent_gates) *gate = parent_.emit(std::move(*gate), stop);
  }

 private:
  bool caller_wants(std::string_view name) const {
    return spec_.on_event && std::ranges::find(spec_.events, name) != spec_.events.end();
  }

  const SubAgentSpec& spec_;
  EventBus& parent_;
};

class SubAgentDriver final : public LoopDriver {
 public:
  SubAgentDriver(const SubAgentSpec& spec, TurnSetup setup) : spec_(spec), setup_(std::move(setup)) {}

  TurnSetup prepare_turn() override { return setup_; }

  std::optional<RunOutcome> after_turn(const event::TurnEnd& turn, const std::stop_token&) override {
    using Status = RunOutcome::Status;
    spent_ += turn.message->as<AssistantMessage>()->usage.total();
    ++turns_;
    if (turn.tool_results.empty()) return std::nullopt;
    if (std::ranges::any_of(turn.tool_results, [&](const MessagePtr& result) { return is_final(*result); })) {
      return RunOutcome{};
    }
    if (spec_.max_turns > 0 && turns_ >= spec_.max_turns) {
      return RunOutcome{Status::TurnLimit, fmt::format("it reached its limit of {} turns", spec_.max_turns)};
    }
    if (spec_.token_budget > 0 && spent_ >= spec_.token_budget) {
      return RunOutcome{Status::Failed, fmt::format("it used up its budget of {} tokens", spec_.token_budget)};
    }
    return std::nullopt;
  }

 private:
  bool is_final(const Message& message) const {
    const auto* answer = message.as<ToolResultMessage>();
    return answer->tool_name == spec_.final_tool && !answer->result.is_error;
  }

  const SubAgentSpec& spec_;
  TurnSetup setup_;
  std::int64_t spent_ = 0;
  int turns_ = 0;
};

/// Requests a stop when its time is up.
std::jthread start_deadline(Millis timeout, std::stop_source source) {
  return std::jthread([timeout, source = std::move(source)](const std::stop_token& cancelled) mutable {
    if (sleep_for(timeout, cancelled)) source.request_stop();
  });
}

}  // namespace

AssistantMessage complete_aside(Runtime& runtime, const std::string& model, ModelRequest request,
                                const std::string& kind, const std::stop_token& stop) {
  const auto session = runtime.session();
  const ModelChoice choice = side_model(runtime, model);
  request.thinking = choice.model.clamp(choice.thinking.value_or(request.thinking));
  ModelReply reply =
      complete_with_retries(*runtime.models().connect(choice.model), request, runtime.settings()->retry, stop);
  count_in_session(*session, kind, choice.model, reply.message.usage);
  return std::move(reply.message);
}

SubAgentResult run_sub_agent(Runtime& runtime, const SubAgentSpec& spec, const std::stop_token& stop) {
  const auto parent_session = runtime.session();
  const ModelChoice choice = side_model(runtime, spec.model);
  const Path cwd = spec.cwd.empty() ? runtime.workspace().cwd : spec.cwd;
  const ThinkingLevel thinking = spec.thinking.value_or(choice.thinking.value_or(runtime.models().thinking()));
  SubAgentDriver driver(spec, {.model = runtime.models().connect(choice.model),
                               .tools = sub_agent_tools(runtime, spec, cwd),
                               .system_prompt = spec.system_prompt,
                               .thinking = choice.model.clamp(thinking),
                               .max_tokens = spec.max_tokens,
                               .retry = runtime.settings()->retry});
  const auto session = spec.session_file.empty() ? Session::in_memory({.cwd = cwd})
                                                 : Session::create_at(spec.session_file, {.cwd = cwd}, runtime.warn());
  session->append_model_change(choice.model.provider, choice.model.id);

  SubAgentResult result;
  SubAgentListeners listeners(spec, runtime.bus());
  EventBus bus;
  bus.set_handlers(&listeners);
  const EventBus::Observation accounting(bus, [&](const Event& event) {
    if (const auto* turn = std::get_if<event::TurnEnd>(&event)) {
      result.usage += turn->message->as<AssistantMessage>()->usage;
    }
  });

  std::stop_source own_stop;
  const std::stop_callback follow_caller(stop, [&] { own_stop.request_stop(); });
  const std::jthread deadline = spec.timeout ? start_deadline(*spec.timeout, own_stop) : std::jthread();
  result.outcome = run_loop({make_user_message(spec.prompt)}, driver, *session, bus, own_stop.get_token());

  if (result.outcome.status == RunOutcome::Status::Aborted && spec.timeout && !stop.stop_requested()) {
    result.outcome.status = RunOutcome::Status::Failed;
    result.outcome.error =
        fmt::format("it passed its deadline of {:g} s", static_cast<double>(spec.timeout->count()) / 1000);
  }
  result.messages = session->messages();
  if (spec.count_cost) count_in_session(*parent_session, "sub_agent", choice.model, result.usage);
  return result;
}

}  // namespace piso
