#include "runtime/side_conversation.hpp"

#include <algorithm>

#include "agent/loop.hpp"
#include "agent/retry.hpp"
#include "base/cancellation.hpp"
#include "base/error.hpp"
#include "providers/constrained_model.hpp"
#include "runtime/runtime.hpp"

namespace piso {
namespace {

ModelChoice side_model(Runtime& runtime, const std::string& reference) {
  if (!reference.empty()) return runtime.models().registry().resolve(reference);
  return {runtime.models().required()};
}

std::shared_ptr<Model> constrained(Runtime& runtime, std::shared_ptr<Model> model) {
  return make_constrained_model(std::move(model), runtime.models().registry().refusals());
}

void check_forced_tool(const std::string& forced, const std::vector<ToolSpec>& tools) {
  const auto is_meant = [&forced](const ToolSpec& tool) { return forced == kAnyTool || forced == tool.name; };
  if (!forced.empty() && std::ranges::none_of(tools, is_meant)) {
    throw Error("the forced tool \"{}\" is not among the tools", forced);
  }
}

void count_in_session(Session& session, const std::string& kind, const ModelInfo& model, const Usage& usage) {
  if (usage.total() > 0) session.append_usage(kind, model, usage);
}

Tools sub_agent_tools(Runtime& runtime, const SubAgentSpec& spec, const Path& cwd) {
  Tools tools = spec.own_tools;
  if (spec.builtin_tools.empty()) return tools;

  ShellOptions shell = runtime.tools().shell_options();
  shell.environment = [own = spec.environment, inherited = shell.environment, is_confined = !spec.root.empty()] {
    Environment variables = own;
    if (!is_confined) variables.merge(inherited());
    return variables;
  };
  const Tools builtins = runtime.tools().make_builtins({cwd, spec.root, spec.readable}, make_shell(std::move(shell)));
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
    if (setup_.forced_tool != kAnyTool) setup_.forced_tool.clear();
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

/// A stop token that follows the caller's, and also stops when the time is up.
class SideDeadline {
 public:
  SideDeadline(std::optional<Millis> timeout, const std::stop_token& caller)
      : timeout_(timeout.value_or(Millis{})), caller_(caller), cancellation_(caller, timeout) {}

  std::stop_token token() const { return cancellation_.token(); }
  bool has_passed() const { return cancellation_.is_requested() && !caller_.stop_requested(); }
  std::string error() const {
    return fmt::format("it passed its deadline of {:g} s", static_cast<double>(timeout_.count()) / 1000);
  }

 private:
  const Millis timeout_;
  const std::stop_token caller_;
  const Cancellation cancellation_;
};

}  // namespace

AssistantMessage complete_aside(Runtime& runtime, CompletionSpec spec, const std::stop_token& stop) {
  ModelRequest& request = spec.request;
  check_forced_tool(request.forced_tool, request.tools);
  const auto session = runtime.session();
  const ModelChoice choice = side_model(runtime, spec.model);
  request.thinking = choice.model.clamp(choice.thinking.value_or(request.thinking));

  const SideDeadline deadline(spec.timeout, stop);
  AssistantMessage reply =
      complete_with_retries(*constrained(runtime, runtime.models().connect_for_one_call(choice.model)), request,
                            runtime.settings()->retry, deadline.token())
          .message;
  if (reply.stop_reason == StopReason::Aborted && deadline.has_passed()) {
    reply.stop_reason = StopReason::Error;
    reply.error_message = fmt::format("{}: {}", choice.model.reference(), deadline.error());
  }
  if (!spec.cost_kind.empty()) count_in_session(*session, spec.cost_kind, choice.model, reply.usage);
  return reply;
}

SubAgentResult run_sub_agent(Runtime& runtime, const SubAgentSpec& spec, const std::stop_token& stop) {
  const auto parent_session = runtime.session();
  const ModelChoice choice = side_model(runtime, spec.model);
  const Path cwd = spec.cwd.empty() ? runtime.workspace().cwd : spec.cwd;
  const ThinkingLevel thinking = spec.thinking.value_or(choice.thinking.value_or(runtime.models().thinking()));
  const Tools tools = sub_agent_tools(runtime, spec, cwd);
  std::vector<ToolSpec> tool_specs;
  for (const ToolPtr& tool : tools) tool_specs.push_back(tool->spec());
  check_forced_tool(spec.forced_tool, tool_specs);
  SubAgentDriver driver(spec, {.model = constrained(runtime, runtime.models().connect(choice.model)),
                               .tools = tools,
                               .system_prompt = spec.system_prompt,
                               .thinking = choice.model.clamp(thinking),
                               .max_tokens = spec.max_tokens,
                               .retry = runtime.settings()->retry,
                               .reply_schema = spec.reply_schema,
                               .forced_tool = spec.forced_tool,
                               .final_tool = spec.final_tool});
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

  const SideDeadline deadline(spec.timeout, stop);
  result.outcome = run_loop({make_user_message(spec.prompt)}, driver, *session, bus, deadline.token());
  if (result.outcome.status == RunOutcome::Status::Aborted && deadline.has_passed()) {
    result.outcome.status = RunOutcome::Status::Failed;
    result.outcome.error = deadline.error();
  }
  result.messages = session->messages();
  if (spec.count_cost) count_in_session(*parent_session, "sub_agent", choice.model, result.usage);
  return result;
}

}  // namespace piso
